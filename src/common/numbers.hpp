// Reads numbers as users type them. Each function throws InputError, naming `what`.
#pragma once

#include <cstdint>
#include <string_view>

namespace upset {

/// Decimal, `0x` or `0b`, with optional `_` between digits.
std::uint64_t parse_integer(std::string_view text, std::string_view what);

/// An integer with an optional unit: B, KiB, MiB or GiB.
std::uint64_t parse_size(std::string_view text, std::string_view what);

} // namespace upset
