// Plans a campaign whose faults are drawn at random.
#pragma once

#include "campaign/fault_model.hpp"
#include "campaign/plan.hpp"

namespace upset::campaign {

/// Throws InputError for what the back end cannot do. It makes no golden run.
void check_model(Backend& backend, const FaultModel& model);

/// `model` has passed `check_model`. The plan must not outlive `backend`.
Plan sampled_plan(Backend& backend, const FaultModel& model, std::uint64_t runs_per_target);

} // namespace upset::campaign
