#include "backend/embedded/batches.hpp"

#include "campaign/steps.hpp"

#include <numeric>

namespace upset::embedded {
namespace {

using ArmedRuns = std::vector<std::vector<ArmedFault>>;

/// Starts each run at its first instruction. The survey gives it the first access, which an epoch
/// and a lossy limit count from, and with `pruned` the runs to leave out.
class PlainBatch final : public campaign::Batch {
public:
    PlainBatch(const Golden& golden, Workers& workers, ArmedRuns runs, std::vector<Branch> branches,
               std::optional<End> pruned)
        : golden_(golden), workers_(workers), runs_(std::move(runs)),
          branches_(std::move(branches)), pruned_(std::move(pruned)) {}

    [[nodiscard]] std::size_t tasks() const override { return runs_.size(); }

    void run(std::size_t task, unsigned worker, const campaign::ResultSink& sink) override {
        Branch& branch = branches_[task];
        if (pruned_ && !branch.moment) {
            sink(task, pruned_->complete(branch));
            return;
        }
        branch.first_injection.reset();
        sink(task,
             workers_[worker].run_plainly(golden_, runs_[task], branch.cutoff).complete(branch));
    }

private:
    const Golden& golden_;
    Workers& workers_;
    ArmedRuns runs_;
    std::vector<Branch> branches_;
    std::optional<End> pruned_;
};

class SurveyedBatch final : public campaign::Batch {
public:
    SurveyedBatch(const Golden& golden, Workers& workers, std::vector<Branch> branches, End pruned)
        : golden_(golden), workers_(workers), branches_(std::move(branches)),
          pruned_(std::move(pruned)), order_(branches_.size()) {
        std::iota(order_.begin(), order_.end(), 0);
        std::ranges::stable_sort(order_, [this](std::size_t a, std::size_t b) {
            return comes_first(branches_[a], branches_[b]);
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
        End end = first.moment ? workers_[worker].run(golden_, first) : pruned_;
        for (const std::size_t run : runs) {
            sink(run, end.complete(branches_[run]));
            end.result.decided_by = first.moment ? campaign::step::share : campaign::step::prune;
        }
    }

private:
    static constexpr std::size_t pruned_runs_a_task = 256;

    static bool comes_first(const Branch& a, const Branch& b) {
        return a.moment != b.moment ? a.moment < b.moment : a.flips < b.flips;
    }

    /// Runs that leave the golden one in the same state, with nothing to come, are one experiment.
    [[nodiscard]] bool joins_task(std::size_t place) const {
        const Branch& before = branches_[order_[place - 1]];
        const Branch& branch = branches_[order_[place]];
        if (!branch.moment) {
            return place % pruned_runs_a_task != 0;
        }
        return before.moment == branch.moment && before.flips == branch.flips &&
               before.cutoff == branch.cutoff && before.pending.empty() && branch.pending.empty();
    }

    const Golden& golden_;
    Workers& workers_;
    std::vector<Branch> branches_;
    End pruned_;
    std::vector<std::size_t> order_;
    std::vector<std::size_t> task_starts_;
};

} // namespace

std::unique_ptr<campaign::Batch> make_batch(const Subject& subject, const Golden& golden,
                                            Workers& workers,
                                            std::span<const campaign::FaultList> runs,
                                            campaign::Acceleration acceleration) {
    ArmedRuns armed;
    armed.reserve(runs.size());
    for (const campaign::FaultList& faults : runs) {
        armed.push_back(arm(faults, subject));
    }
    std::vector<Branch> branches = survey(subject, golden, workers[0].machine(), armed);
    End pruned = golden_end(subject, golden);
    pruned.result.decided_by = campaign::step::prune;
    if (acceleration <= campaign::Acceleration::prune) {
        const bool prunes = acceleration == campaign::Acceleration::prune;
        return std::make_unique<PlainBatch>(golden, workers, std::move(armed), std::move(branches),
                                            prunes ? std::optional(pruned) : std::nullopt);
    }
    if (acceleration == campaign::Acceleration::exact && subject.config().has_pipeline() &&
        subject.needs_only_values()) {
        prune_speculative_reads(subject, golden, workers[0].machine(), branches);
    }
    return std::make_unique<SurveyedBatch>(golden, workers, std::move(branches), std::move(pruned));
}

} // namespace upset::embedded
