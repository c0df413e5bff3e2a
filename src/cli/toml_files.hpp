// Reads campaigns and machines from TOML files. Both throw InputError.
#pragma once

#include "cli/settings.hpp"

namespace upset::cli {

/// A table `[sweep.AXIS.NAME]`.
struct Choice {
    std::string name;
    Settings settings;
};

/// Each key is an option of `upset run`, and `command` is the program with its arguments.
struct CampaignFile {
    Settings settings{in_run};
    std::vector<std::vector<Choice>> axes; ///< in the file's order; none is empty
};

CampaignFile read_campaign_file(const std::string& path);

/// Every value with its dotted key, such as `l1d.size`.
std::vector<std::pair<std::string, std::string>> read_figures_file(const std::string& path);

} // namespace upset::cli
