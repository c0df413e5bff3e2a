// One fault-free pass that finds, for each run of a batch, the first moment at which it can differ
// from the golden run.
#pragma once

#include "backend/embedded/branch.hpp"
#include "backend/embedded/golden.hpp"

namespace upset::embedded {

std::vector<Branch> survey(const Subject& subject, const Golden& golden, sim::Machine& machine,
                           std::span<const std::vector<ArmedFault>> runs);

/// Prunes the runs whose flips lie in bytes that only wrong paths read. Those change timing alone,
/// but would keep the pipeline running for as long as they stay in a cache.
void prune_speculative_reads(const Subject& subject, const Golden& golden, sim::Machine& machine,
                             std::span<Branch> branches);

} // namespace upset::embedded
