// Proves that a run will never end, by finding a state that repeats.
#pragma once

#include "backend/embedded/faulty_run.hpp"

namespace upset::embedded {

enum class Probe : std::uint8_t {
    hangs,
    skipped, ///< the rounds of a loop, up to the event that interrupts it
    unknown,
    ended,
};

/// Takes the run a little further. It must have no fault still to come.
Probe probe_for_hang(FaultyRun& run, sim::Machine& machine, const Golden& golden);

/// Probes from `moment` on. Unless it proves a hang, it takes the run to its end.
bool hangs(FaultyRun& run, sim::Machine& machine, const Golden& golden, std::uint64_t moment);

} // namespace upset::embedded
