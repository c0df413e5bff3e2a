#include "backend/embedded/batches.hpp"

#include "campaign/steps.hpp"

#include <numeric>

namespace upset::embedded {
namespace {

using ArmedRuns = std::vector<std::vector<ArmedFault>>;

campaign::RunResult with_accesses(campaign::RunResult result, const Branch& branch) {
    if (branch.first_access) {
        result.epochs.first_access = branch.first_access->value;
    }
    if (branch.is_at_a_read) {
        result.epochs.first_effect = branch.moment.value().value;
    }
    return result;
}

/// The survey gives it only the epochs, and has no bearing on the runs.
class PlainBatch final : public campaign::Batch {
public:
    PlainBatch(const Golden& golden, Workers& workers, ArmedRuns runs, std::vector<Branch> branches)
        : golden_(golden), workers_(workers), runs_(std::move(runs)),
          branches_(std::move(branches)) {}

    [[nodiscard]] std::size_t tasks() const override { return runs_.size(); }

    void run(std::size_t task, unsigned worker, const campaign::ResultSink& sink) override {
        const End end = workers_[worker].run_plainly(golden_, runs_[task]);
        sink(task, with_accesses(end.complete(), branches_[task]));
    }

private:
    const Golden& golden_;
    Workers& workers_;
    ArmedRuns runs_;
    std::vector<Branch> branches_;
};

class SurveyedBatch final : public campaign::Batch {
public:
    SurveyedBatch(const Golden& golden, Workers& workers, std::vector<Branch> branches)
        : golden_(golden), workers_(workers), branches_(std::move(branches)),
          order_(branches_.size()) {
        std::iota(order_.begin(), order_.end(), 0);
        std::ranges::stable_sort(order_, [this](std::size_t a, std::size_t b) {
            return key_of(branches_[a]) < key_of(branches_[b]);
        });
        for (std::size_t place = 0; place < order_.size(); ++place) {
            if (place == 0 || !joins_task(place)) {
                task_starts_.push_back(place);
            }
        }
        task_starts_.push_back(order_.size());
    }

    [[nodiscard]] std::size_t tasks() const override { return task_starts_.size() - 1; }

    void run(std::size_t task, unsigned worker, const campaign::ResultSink& sink) override {
        const std::span runs(&order_[task_starts_[task]],
                             task_starts_[task + 1] - task_starts_[task]);
        const Branch& first = branches_[runs.front()];
        End end{golden_.summary().result, InstructionCount(golden_.summary().instructions), {}};
        end.result.decided_by = campaign::step::prune;
        if (first.moment) {
            end = workers_[worker].run(golden_, first);
        }
        for (const std::size_t run : runs) {
            sink(run, with_accesses(end.complete(branches_[run].first_injection), branches_[run]));
            end.result.decided_by = first.moment ? campaign::step::share : campaign::step::prune;
        }
    }

private:
    static constexpr std::size_t pruned_runs_a_task = 256;

    using Key = std::tuple<const std::optional<InstructionCount>&, const std::vector<Flip>&>;
    static Key key_of(const Branch& branch) { return {branch.moment, branch.flips}; }

    /// Runs that leave the golden one in the same state, with nothing to come, are one experiment.
    [[nodiscard]] bool joins_task(std::size_t place) const {
        const Branch& before = branches_[order_[place - 1]];
        const Branch& branch = branches_[order_[place]];
        if (!branch.moment) {
            return place % pruned_runs_a_task != 0;
        }
        return before.moment == branch.moment && before.flips == branch.flips &&
               before.pending.empty() && branch.pending.empty();
    }

    const Golden& golden_;
    Workers& workers_;
    std::vector<Branch> branches_;
    std::vector<std::size_t> order_;
    std::vector<std::size_t> task_starts_;
};

} // namespace

std::unique_ptr<campaign::Batch> make_batch(const Subject& subject, const Golden& golden,
                                            Workers& workers,
                                            std::span<const campaign::FaultList> runs,
                                            bool accelerates) {
    ArmedRuns armed;
    armed.reserve(runs.size());
    for (const campaign::FaultList& faults : runs) {
        armed.push_back(arm(faults, subject));
    }
    std::vector<Branch> branches = survey(subject, golden, workers[0].machine(), armed);
    if (!accelerates) {
        return std::make_unique<PlainBatch>(golden, workers, std::move(armed), std::move(branches));
    }
    return std::make_unique<SurveyedBatch>(golden, workers, std::move(branches));
}

} // namespace upset::embedded
