// Finds what a mistyped name may have meant.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace upset::program {

/// At most three, the nearest first: those that hold the name, or differ in a third of its letters.
std::vector<std::string> near_names(std::string_view name, std::span<const std::string> known);

} // namespace upset::program
