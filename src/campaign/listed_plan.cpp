#include "campaign/listed_plan.hpp"

#include "campaign/digest.hpp"
#include "common/error.hpp"
#include "common/text.hpp"
#include "fault/syntax.hpp"

#include <map>
#include <set>

namespace upset::campaign {

PlannedRun listed_run(const Backend& backend, FaultList faults, std::string target) {
    // Twice the limit, so that any run drawn under a probability can be listed again.
    if (faults.size() > 2 * max_faults_per_run) {
        throw InputError("a listed run can have at most " + std::to_string(2 * max_faults_per_run) +
                         " faults; put each run on a line of its own");
    }
    std::set<std::string> structures;
    for (const fault::Fault& fault : faults) {
        backend.check(fault);
        structures.insert(fault.site.structure);
    }
    if (target.empty()) {
        target = faults.empty() ? "none" : join({structures.begin(), structures.end()}, "&");
    }
    return {std::move(target), std::move(faults)};
}

Plan listed_plan(std::vector<PlannedRun> runs) {
    Plan plan;
    std::map<std::string, std::size_t> places;
    for (const PlannedRun& run : runs) {
        const auto [place, is_new] = places.try_emplace(run.target, plan.targets.size());
        if (is_new) {
            plan.targets.emplace_back().name = run.target;
        }
        ++plan.targets[place->second].planned;
    }
    plan.runs = runs.size();
    plan.run = [all = std::move(runs)](std::uint64_t run) { return all[run]; };
    return plan;
}

Facts facts_of(const std::vector<PlannedRun>& runs) {
    std::uint64_t whole = 0;
    for (const PlannedRun& run : runs) {
        whole = digest(fault::to_string(run.faults), digest(run.target, whole));
    }
    return {{"faults", digest_to_string(whole)}};
}

} // namespace upset::campaign
