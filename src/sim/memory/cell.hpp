// The places in the memory system that hold data, and the cells in them that a fault can hit.
#pragma once

#include "sim/memory/config.hpp"

#include <compare>

namespace upset::sim {

/// Room for one line.
struct Place {
    Level level = Level::memory;
    std::uint64_t index = 0; ///< a cache's slot, or a physical line of memory

    auto operator<=>(const Place&) const = default;
};

struct Cell {
    /// Stands for a cache block's tag entry.
    static constexpr std::uint8_t tag = 64;

    Place place;
    std::uint8_t byte = 0;

    auto operator<=>(const Cell&) const = default;
};

} // namespace upset::sim
