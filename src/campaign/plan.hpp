// The runs of a campaign, each made on demand from its number.
#pragma once

#include "campaign/description.hpp"

namespace upset::campaign {

/// The limit on the faults of one run, and under a probability on their expected number.
inline constexpr std::uint64_t max_faults_per_run = 100'000;

struct PlannedRun {
    std::string target;
    FaultList faults;
    std::optional<std::uint64_t> weight{}; ///< in an exhaustive plan: the faults that it stands for
};

struct Plan {
    std::vector<TargetPlan> targets;
    std::uint64_t runs = 0;
    /// Each `round` consecutive runs hold one run of every sampled target. So a run keeps its
    /// number when the campaign is extended, and shards, which take whole rounds, are alike.
    std::uint64_t round = 1;
    std::function<PlannedRun(std::uint64_t)> run;
};

} // namespace upset::campaign
