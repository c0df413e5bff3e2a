// Turns what the user says of a board and of a run's end into the simulator's set-up.
#pragma once

#include "backend/embedded/embedded.hpp"
#include "sim/platform/board/setup.hpp"

namespace upset::embedded {

/// Null for a Linux program. Throws InputError.
std::shared_ptr<sim::board::Setup> set_up_board(const MachineChoice& machine,
                                                const campaign::Workload& workload,
                                                const program::Program& program);

/// The settings that are the machine's own, and not its board's.
std::vector<std::pair<std::string, std::string>> core_settings(const MachineChoice& machine);

} // namespace upset::embedded
