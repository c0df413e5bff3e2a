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

/// The machine must have no fault still to come, and stand at the checkpoint's pc. Returns nothing
/// if the runs may differ before the next checkpoint.
std::optional<Difference> find_difference(sim::Machine& machine, const Golden& golden,
                                          std::size_t checkpoint);

/// Moves the machine to the checkpoint `difference.until`, with the difference kept.
void carry(const Difference& difference, sim::Machine& machine, const Golden& golden);

} // namespace upset::embedded
