// Foretells how long a plan will take, by timing a few of its runs.
#pragma once

#include "campaign/schedule.hpp"

namespace upset::campaign {

/// For the runs that are pending, on all workers. The trial's results are not kept.
double estimate_seconds(Backend& backend, const Plan& plan, const Schedule& schedule);

} // namespace upset::campaign
