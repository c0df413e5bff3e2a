#include "campaign/estimate.hpp"

#include "campaign/stopwatch.hpp"
#include "fault/random.hpp"

#include <cmath>

namespace upset::campaign {

double estimate_seconds(Backend& backend, const Plan& plan, const Schedule& schedule) {
    // Neighbours in a plan share work, so the trial takes them in bunches.
    constexpr std::uint64_t bunches = 32;
    constexpr std::uint64_t bunch_size = 16;
    constexpr double seconds_to_store_a_run = 2e-6;
    const auto pending = static_cast<double>(count_pending(plan, schedule));
    if (pending == 0) {
        return 0;
    }
    std::vector<FaultList> trial;
    for (std::uint64_t bunch = 0; bunch < bunches; ++bunch) {
        const std::uint64_t first = fault::Random(1, "estimate", bunch).below(plan.runs);
        for (std::uint64_t run = first; run < first + bunch_size; ++run) {
            trial.push_back(plan.run(run % plan.runs).faults);
        }
    }
    Stopwatch stopwatch;
    const std::unique_ptr<Batch> batch = backend.prepare(trial, schedule.workers);
    const double preparation = stopwatch.lap();
    for (std::size_t task = 0; task < batch->tasks(); ++task) {
        batch->run(task, 0, [](std::size_t, const RunResult&) {});
    }
    const double a_run = stopwatch.lap() / static_cast<double>(trial.size());
    return (std::ceil(pending / static_cast<double>(schedule.block_runs)) * preparation) +
           (pending * ((a_run / schedule.workers) + seconds_to_store_a_run));
}

} // namespace upset::campaign
