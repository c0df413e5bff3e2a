// Numbers, tables and users' text as they are shown in a terminal.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace upset::report {

/// With escapes such as `\x1b` for control characters and invalid UTF-8, so it is one inert line.
std::string printable(std::string_view text);

/// `1,234,567`
std::string with_commas(std::uint64_t number);

/// One decimal, or as many more as show two digits of the distance from 0% or 100%.
std::string percent(double share);

/// Lays out rows in columns, and makes each cell printable. `alignment` has an `l` or an `r` for
/// each column. A column of empty cells takes no room.
std::string table(std::string_view alignment, std::vector<std::vector<std::string>> rows);

} // namespace upset::report
