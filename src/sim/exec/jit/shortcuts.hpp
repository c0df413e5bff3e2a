// Finds cheaper ways to run a trace, for when nothing follows its fetches or counts its branches.
#pragma once

#include "sim/exec/jit/trace.hpp"

namespace upset::sim::jit {

/// Marks the branches that only skip a little arithmetic. The host can choose between the results
/// without a branch of its own to mispredict. This comes before the blocks are found.
void find_selections(std::vector<Step>& steps);

/// Lets one check cover the accesses that a block makes within a line's length of each other.
void group_accesses(std::vector<Step>& steps);

/// Marks the results whose upper halves are overwritten before anything can see them.
void find_unused_upper_halves(std::vector<Step>& steps);

} // namespace upset::sim::jit
