// A campaign file whose `sweep` tables make several campaigns of it.
#pragma once

#include "cli/toml_files.hpp"

namespace upset::cli {

struct Variant {
    std::string name;
    Settings settings;
};

/// One for each combination of a choice on every axis, the last axis changing fastest. The command
/// line wins over a choice, and a choice over the file's other keys.
std::vector<Variant> variants_of(const Settings& command_line, const CampaignFile& file);

} // namespace upset::cli
