// Reads campaigns and machines from TOML files. Both throw InputError.
#pragma once

#include "cli/settings.hpp"

namespace upset::cli {

/// Each key is an option of `upset run`, and `command` is the program with its arguments.
Settings read_campaign_file(const std::string& path);

/// Every value with its dotted key, such as `l1d.size`.
std::vector<std::pair<std::string, std::string>> read_figures_file(const std::string& path);

} // namespace upset::cli
