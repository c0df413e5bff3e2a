// Counts translation misses. It holds no translations: those always act as a fresh walk.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

namespace upset::sim {

/// Replaces first in, first out, so a hit changes nothing.
class Tlb {
public:
    static constexpr std::uint64_t ways = 4;

    /// `entries` is a power of two, at least `ways`.
    explicit Tlb(std::uint64_t entries = ways) : pages_(entries, empty) {}

    [[nodiscard]] bool holds(std::uint64_t page) const {
        const std::size_t first = first_way(page);
        unsigned matches = 0;
        for (std::size_t way = 0; way < ways; ++way) {
            matches |= pages_[first + way] == page ? 1 : 0;
        }
        return matches != 0;
    }

    /// Returns the page that had to leave.
    std::optional<std::uint64_t> insert(std::uint64_t page) {
        std::uint32_t* set = &pages_[first_way(page)];
        const std::uint32_t oldest = set[ways - 1];
        std::shift_right(set, set + ways, 1);
        set[0] = page;
        return oldest == empty ? std::nullopt : std::optional<std::uint64_t>(oldest);
    }

    void remove(std::uint64_t page) {
        std::uint32_t* set = &pages_[first_way(page)];
        std::replace(set, set + ways, static_cast<std::uint32_t>(page), empty);
    }

private:
    static constexpr std::uint32_t empty = ~std::uint32_t{0};

    [[nodiscard]] std::size_t first_way(std::uint64_t page) const {
        return (page * ways) & (pages_.size() - 1);
    }

    std::vector<std::uint32_t> pages_;
};

} // namespace upset::sim
