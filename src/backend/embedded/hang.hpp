// Proves that a run will never end, by finding a state that repeats.
#pragma once

#include "backend/embedded/faulty_run.hpp"

namespace upset::embedded {

enum class Probe : std::uint8_t { hangs, unknown, ended };

/// Takes the run a little further. It must have no fault still to come.
Probe probe_for_hang(FaultyRun& run, sim::Machine& machine, const Golden& golden);

} // namespace upset::embedded
