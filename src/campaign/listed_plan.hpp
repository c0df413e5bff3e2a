// Plans a campaign whose faults the user has listed.
#pragma once

#include "campaign/plan.hpp"

namespace upset::campaign {

/// Checks the faults with the back end. Without a `target`, the run is counted under the names of
/// the structures that it hits.
PlannedRun listed_run(const Backend& backend, FaultList faults, std::string target = {});

/// The runs are numbered in the order given.
Plan listed_plan(std::vector<PlannedRun> runs);

Facts facts_of(const std::vector<PlannedRun>& runs);

} // namespace upset::campaign
