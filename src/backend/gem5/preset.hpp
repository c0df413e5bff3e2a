// The figures of the CHAOS paper's system, which driver/preset.py builds.
#pragma once

#include "backend/gem5/gem5.hpp"

#include <map>

namespace upset::gem5 {

/// Throws InputError for an unknown model or figure, or one out of range.
std::map<std::string, std::uint64_t> preset_figures(const Setup& setup);

} // namespace upset::gem5
