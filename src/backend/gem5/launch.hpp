// What to start gem5 with, from the user's options.
#pragma once

#include "backend/gem5/gem5.hpp"
#include "backend/gem5/server.hpp"

namespace upset::gem5 {

/// Throws InputError for whatever shows without starting gem5.
Launch plan_launch(const campaign::Workload& workload, const Setup& setup);

} // namespace upset::gem5
