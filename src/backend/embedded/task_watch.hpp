// Follows a firmware's tasks, by the stores with which its kernel switches between them.
#pragma once

#include "backend/embedded/golden.hpp"
#include "campaign/progress_curves.hpp"

namespace upset::embedded {

/// Appends the board's probed stores from number `first` on.
void add_switches(const sim::board::Board& board, std::size_t first,
                  campaign::TaskHistory& history);

/// Goes through some of the golden run's checkpoints, where it names the tasks and lets the kernel
/// discover its objects. The machine must stand at that run's end, and is left there.
campaign::ProgressCurves
study_tasks(const Subject& subject, std::span<const Checkpoint> checkpoints, sim::Machine& machine);

} // namespace upset::embedded
