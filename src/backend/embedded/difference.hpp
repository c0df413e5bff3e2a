// How a faulty run's state differs from a golden checkpoint's, and for how long that cannot matter.
#pragma once

#include "backend/embedded/golden.hpp"

namespace upset::embedded {

/// The golden run touches none of this before checkpoint `until`, so the faulty run does what the
/// golden one does up to there. `until` may be the number of checkpoints: to the very end.
struct Difference {
    std::size_t until = 0;
    sim::RegisterSet registers = 0; ///< those that still differ at `until`
    std::vector<sim::VirtualLine> lines;
    bool in_output = false; ///< in bytes that are already written
    /// Whether a restored checkpoint would lose more than `registers` and `lines`.
    bool cannot_be_carried = false;
};

/// Whether firmware's timers or inputs bear on the golden run from a checkpoint on. Only a run with
/// the same guest time can then follow it.
bool keeps_time(const Golden& golden, std::size_t checkpoint);

/// A quick test that `find_difference` needs passed: a consistent pipeline, the same pc, and no
/// difference in a register that is about to be read.
bool may_match(sim::Machine& machine, const Checkpoint& checkpoint);

/// The machine must have no fault still to come; its time may be any. Returns nothing if the runs
/// may differ before the next checkpoint.
std::optional<Difference> find_difference(sim::Machine& machine, const Golden& golden,
                                          std::size_t checkpoint);

/// Moves the machine from a checkpoint to `difference.until`, keeping the difference and its lag.
void carry(const Difference& difference, sim::Machine& machine, const Golden& golden,
           std::size_t from);

} // namespace upset::embedded
