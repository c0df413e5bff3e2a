// The 64-byte line, which is the unit of the caches and of the engines' access checks.
#pragma once

#include "sim/memory/user_memory.hpp"

#include <array>

namespace upset::sim {

inline constexpr unsigned line_bits = 6;
inline constexpr std::uint64_t line_size = std::uint64_t{1} << line_bits;
inline constexpr std::uint64_t lines_per_page = page_size / line_size;

using Line = std::array<std::byte, line_size>;

/// An address without its offset in the line.
using VirtualLine = Quantity<struct VirtualLineTag>;
using PhysicalLine = Quantity<struct PhysicalLineTag>;

/// One bit for each byte of a line.
using ByteMask = std::uint64_t;

constexpr VirtualLine line_of(VirtualAddress address) {
    return VirtualLine(address.value >> line_bits);
}
constexpr PhysicalLine line_of(PhysicalAddress address) {
    return PhysicalLine(address.value >> line_bits);
}
constexpr VirtualAddress start_of(VirtualLine line) {
    return VirtualAddress(line.value << line_bits);
}
constexpr std::uint64_t page_of(VirtualLine line) {
    return line.value / lines_per_page;
}
constexpr VirtualLine first_line_of(std::uint64_t page) {
    return VirtualLine(page * lines_per_page);
}

/// `size` is 1 to 64.
constexpr ByteMask byte_mask(std::size_t offset, std::size_t size) {
    return (~ByteMask{0} >> (line_size - size)) << offset;
}

} // namespace upset::sim
