// Says when non-blocking caches answer. The memory system moves tags and data at once; this only
// remembers which lines would still be on their way.
#pragma once

#include "sim/memory/memory_system.hpp"
#include "sim/pipeline/config.hpp"

namespace upset::sim {

class MissTiming {
public:
    MissTiming(const MemoryConfig& memory, const PipelineConfig& pipeline);

    /// The first cycle in which an L1 has a free miss register. Until then it takes no access.
    [[nodiscard]] std::uint64_t unblocked_at(Level l1) const { return caches_[l1].free_at; }

    /// The cycle of the answer to the access that `memory` has just made, if it starts at `start`.
    /// Each access must be timed before the next.
    std::uint64_t answer(Level l1, VirtualAddress address, std::uint64_t start,
                         const MemorySystem& memory) {
        const Cache& cache = caches_[l1];
        const bool is_plain_hit = memory.hierarchy().counters().misses[l1] == cache.misses &&
                                  start >= cache.quiet_at && tlb_latency_ == 0;
        return is_plain_hit ? start + cache.latency : answer_slowly(l1, address, start, memory);
    }

private:
    struct Miss {
        VirtualLine line;
        std::uint64_t answered_at = 0;
    };
    struct Cache {
        std::uint64_t latency = 0;
        std::uint64_t misses = 0; ///< that have been timed
        std::uint64_t free_at = 0;
        std::uint64_t quiet_at = 0;
        std::vector<Miss> registers;

        void add(Miss miss);
    };

    std::uint64_t answer_slowly(Level l1, VirtualAddress address, std::uint64_t start,
                                const MemorySystem& memory);

    PerCache<Cache> caches_;
    std::uint64_t memory_latency_;
    std::uint64_t tlb_latency_;
    std::uint64_t tlb_misses_ = 0;
};

} // namespace upset::sim
