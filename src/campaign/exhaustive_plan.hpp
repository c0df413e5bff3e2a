// Plans a campaign that covers every single bit flip of its targets, with one run for each class.
#pragma once

#include "campaign/fault_model.hpp"
#include "campaign/plan.hpp"

namespace upset::campaign {

/// Of `model`, only the targets and the window count. The plan must not outlive `backend`.
Plan exhaustive_plan(Backend& backend, const FaultModel& model);

} // namespace upset::campaign
