// Runs a plan on a back end: block by block, on several threads, committing results as they come.
#pragma once

#include "campaign/plan.hpp"
#include "campaign/writer.hpp"

namespace upset::campaign {

struct Shard {
    std::uint64_t index = 0;
    std::uint64_t count = 1;
};

struct Schedule {
    unsigned workers = 1;
    Shard shard;
    std::vector<bool> done; ///< by run number; it may be shorter than the plan
    std::stop_token stop;
    OutputRules rules;
    /// This share of the runs is also made without acceleration. A run with two results is not
    /// committed, and ends the campaign with std::runtime_error.
    double verified_share = 0;
    /// A block ends at either limit. Preparing one costs a pass over the program, and holding one
    /// costs memory.
    std::size_t block_runs = 65'536;
    std::size_t block_faults = 524'288;
};

/// For the name of its file: empty for the whole campaign, and otherwise like `-0of4`.
std::string suffix_of(Shard shard);

/// The runs of this shard that are not done.
std::uint64_t count_pending(const Plan& plan, const Schedule& schedule);

/// Runs them. After a stop request it throws Interrupted, and otherwise whatever the back end or
/// `commit` threw; either way it first commits all the results that it has.
void execute(Backend& backend, const Plan& plan, const Schedule& schedule, const Commit& commit);

} // namespace upset::campaign
