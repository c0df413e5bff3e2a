// Predicts which store a load or a store must wait for (Chrysos and Emer, ISCA 1998).
#pragma once

#include "sim/pipeline/micro_op.hpp"

#include <algorithm>
#include <vector>

namespace upset::sim {

class StoreSets {
public:
    struct Store {
        Sequence sequence = 0;
        std::uint16_t entry = 0;
    };

    explicit StoreSets(std::size_t entries) : sets_(entries, none), last_stores_(entries) {}

    /// Counts an access, and gives the last store of its set, or null if it is in none.
    Store* last_store(std::uint64_t pc) {
        if (++accesses_ > clear_period) {
            accesses_ = 0;
            std::ranges::fill(sets_, none);
        }
        const std::uint16_t set = set_of(pc);
        return set == none ? nullptr : &last_stores_[set];
    }

    /// A load has run ahead of a store to its address.
    void join(std::uint64_t store_pc, std::uint64_t load_pc) {
        std::uint16_t set = std::min(set_of(store_pc), set_of(load_pc));
        if (set == none) {
            set = (load_pc ^ (load_pc >> 10)) & (sets_.size() - 1);
        }
        set_of(store_pc) = set;
        set_of(load_pc) = set;
    }

private:
    static constexpr std::uint16_t none = 0xffff;
    static constexpr std::uint32_t clear_period = 250'000;

    std::uint16_t& set_of(std::uint64_t pc) { return sets_[(pc / 4) & (sets_.size() - 1)]; }

    std::vector<std::uint16_t> sets_;
    std::vector<Store> last_stores_;
    std::uint32_t accesses_ = 0;
};

} // namespace upset::sim
