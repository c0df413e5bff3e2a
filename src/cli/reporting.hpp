// Reads from the settings how to report results.
#pragma once

#include "cli/settings.hpp"

namespace upset::cli {

/// Gives the report on some databases.
using Reporter = std::function<std::string(const std::vector<std::string>&)>;

Reporter reporter_of(const Settings& settings);

} // namespace upset::cli
