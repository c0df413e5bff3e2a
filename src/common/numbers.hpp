// Reads numbers as users type them. Each function throws InputError, naming `what`.
#pragma once

#include <cstdint>
#include <string_view>

namespace upset {

/// Decimal, `0x` or `0b`, with optional `_` between digits.
std::uint64_t parse_integer(std::string_view text, std::string_view what);

/// An integer with an optional unit: B, KiB, MiB or GiB.
std::uint64_t parse_size(std::string_view text, std::string_view what);

/// A time with its unit (ns, us, ms or s), such as `1.5ms`, in nanoseconds.
std::uint64_t parse_nanoseconds(std::string_view text, std::string_view what);

/// A finite number that is not negative, such as `4`, `0.25` or `1e-6`.
double parse_real(std::string_view text, std::string_view what);

/// From 0 to 1, as `0.05` or `5%`.
double parse_share(std::string_view text, std::string_view what);

} // namespace upset
