#include "sim/pipeline/miss_timing.hpp"

namespace upset::sim {
namespace {

/// There and back over the crossbar between the L1 caches and the L2.
constexpr std::uint64_t bus_latency = 3;

} // namespace

MissTiming::MissTiming(const MemoryConfig& memory, const PipelineConfig& pipeline)
    : memory_latency_(memory.latency), tlb_latency_(memory.tlb_latency) {
    for (const Level level : cache_levels) {
        caches_[level].latency = memory.caches[level].latency;
        caches_[level].registers.resize(pipeline.miss_registers[level]);
    }
}

void MissTiming::Cache::add(Miss miss) {
    *std::ranges::min_element(registers, {}, &Miss::answered_at) = miss;
    free_at = std::ranges::min_element(registers, {}, &Miss::answered_at)->answered_at;
    quiet_at = std::max(quiet_at, miss.answered_at);
}

/// A cache takes its latency once to find that it misses, and once more to pass the line on.
std::uint64_t MissTiming::answer_slowly(Level l1, VirtualAddress address, std::uint64_t start,
                                        const MemorySystem& memory) {
    const auto has_missed = [&](Level level) {
        const std::uint64_t misses = memory.hierarchy().counters().misses[level];
        return std::exchange(caches_[level].misses, misses) != misses;
    };
    const TlbCounters& tlbs = memory.tlb_counters();
    const std::uint64_t tlb_misses = tlbs.instruction_misses + tlbs.data_misses;
    start += (tlb_misses - std::exchange(tlb_misses_, tlb_misses)) * tlb_latency_;

    const VirtualLine line = line_of(address);
    Cache& first = caches_[l1];
    if (!has_missed(l1)) {
        std::uint64_t time = start + first.latency;
        for (const Miss& miss : first.registers) {
            time = miss.line == line ? std::max(time, miss.answered_at) : time;
        }
        return time;
    }
    Cache& second = caches_[Level::l2];
    std::uint64_t time =
        std::max(start, first.free_at) + first.latency + bus_latency + second.latency;
    if (has_missed(Level::l2)) {
        time = std::max(time, second.free_at) + memory_latency_ + second.latency;
        second.add({line, time});
    }
    time += first.latency;
    first.add({line, time});
    return time;
}

} // namespace upset::sim
