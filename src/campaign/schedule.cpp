#include "campaign/schedule.hpp"

#include "campaign/catalog.hpp"
#include "campaign/steps.hpp"
#include "campaign/stopwatch.hpp"
#include "fault/random.hpp"
#include "fault/syntax.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

namespace upset::campaign {
namespace {

bool is_pending(const Plan& plan, const Schedule& schedule, std::uint64_t run) {
    return run / plan.round % schedule.shard.count == schedule.shard.index &&
           (run >= schedule.done.size() || !schedule.done[run]);
}

bool is_verified(const Schedule& schedule, std::uint64_t run) {
    return schedule.verified_share > 0 &&
           static_cast<double>(fault::Random(1, "verify", run).next() >> 11U) <
               schedule.verified_share * 0x1p53;
}

struct Block {
    std::vector<std::uint64_t> runs;
    std::vector<std::string> targets;
    std::vector<FaultList> faults;
    std::vector<std::optional<std::uint64_t>> weights;
};

/// Takes a run's index in its block, its result, and the seconds that it took.
using TimedSink = std::function<void(std::size_t, RunResult, double)>;

class Execution {
public:
    Execution(Backend& backend, const Plan& plan, const Schedule& schedule, const Commit& commit)
        : backend_(backend), plan_(plan), schedule_(schedule),
          recorder_(backend.golden(), schedule.rules), catalog_(backend.catalog()),
          writer_(commit) {}

    void run() {
        while (next_run_ < plan_.runs && !should_stop()) {
            guarded([this] { run_block(plan_block()); });
            writer_.catch_up();
        }
        writer_.finish();
        if (failure_) {
            std::rethrow_exception(failure_);
        }
        if (schedule_.stop.stop_requested()) {
            throw Interrupted();
        }
    }

private:
    [[nodiscard]] bool should_stop() const {
        return failed_ || writer_.has_failed() || schedule_.stop.stop_requested();
    }

    /// Keeps the first exception of any thread.
    template <class Action>
    void guarded(const Action& action) {
        try {
            action();
        } catch (...) {
            if (!failed_.exchange(true)) {
                failure_ = std::current_exception();
            }
        }
    }

    void report(std::uint64_t run, const std::string& target, const FaultList& faults,
                RunRecord record) {
        record.run = run;
        record.target = target;
        record.faults = fault::to_string(faults);
        writer_.add(std::move(record));
    }

    Block plan_block() {
        Block block;
        std::size_t runs = 0;
        std::size_t faults = 0;
        for (; next_run_ < plan_.runs && runs < schedule_.block_runs &&
               faults < schedule_.block_faults;
             ++next_run_) {
            if (!is_pending(plan_, schedule_, next_run_)) {
                continue;
            }
            PlannedRun run = plan_.run(next_run_);
            ++runs;
            faults += run.faults.size();
            if (run.faults.empty()) {
                RunResult nothing;
                nothing.decided_by = step::plan;
                report(next_run_, run.target, {}, recorder_.record(std::move(nothing)));
                continue;
            }
            block.runs.push_back(next_run_);
            block.targets.push_back(std::move(run.target));
            block.faults.push_back(std::move(run.faults));
            block.weights.push_back(run.weight);
        }
        return block;
    }

    void run_block(const Block& block) {
        if (block.runs.empty()) {
            return;
        }
        const std::vector<std::unique_ptr<RunRecord>> expected = run_plainly(block);
        if (should_stop()) {
            return;
        }
        Stopwatch stopwatch;
        const std::unique_ptr<Batch> batch = backend_.prepare(block.faults, schedule_.workers);
        const double preparation = stopwatch.lap() / static_cast<double>(block.runs.size());
        run_batch(*batch, block.runs.size(),
                  [&](std::size_t index, RunResult result, double seconds) {
                      RunRecord record = recorder_.record(std::move(result));
                      if (!expected.empty() && expected[index]) {
                          verify(block.runs[index], block.faults[index], record, *expected[index]);
                      }
                      record.end = record.pc && catalog_ != nullptr ? catalog_->place_of(*record.pc)
                                                                    : nullptr;
                      record.weight = block.weights[index];
                      record.seconds = seconds;
                      record.preparation_seconds = preparation;
                      report(block.runs[index], block.targets[index], block.faults[index],
                             std::move(record));
                  });
    }

    static void verify(std::uint64_t run, const FaultList& faults, const RunRecord& record,
                       const RunRecord& plain) {
        const bool evidence_differs = static_cast<const Evidence&>(record) != plain;
        if (!evidence_differs && record.history == plain.history) {
            return;
        }
        const char* const detail =
            evidence_differs ? ", with other evidence" : ", with other epochs or attribution";
        throw std::runtime_error(fmt::format(
            "VERIFICATION FAILED: run {} ({}) is {} by the step '{}', but {} with --accel none{}; "
            "this is a bug in upset, so please report it",
            run, fault::to_string(faults), name_of(record.outcome), record.decided_by,
            name_of(plain.outcome), record.outcome == plain.outcome ? detail : ""));
    }

    /// By index in the block, for the runs that are to be verified; empty if there are none.
    std::vector<std::unique_ptr<RunRecord>> run_plainly(const Block& block) {
        std::vector<std::size_t> indices;
        std::vector<FaultList> faults;
        for (std::size_t index = 0; index < block.runs.size(); ++index) {
            if (is_verified(schedule_, block.runs[index])) {
                indices.push_back(index);
                faults.push_back(block.faults[index]);
            }
        }
        if (faults.empty()) {
            return {};
        }
        std::vector<std::unique_ptr<RunRecord>> expected(block.runs.size());
        run_batch(*backend_.prepare_plainly(faults, schedule_.workers), faults.size(),
                  [&](std::size_t index, RunResult result, double /*seconds*/) {
                      expected[indices[index]] =
                          std::make_unique<RunRecord>(recorder_.record(std::move(result)));
                  });
        return expected;
    }

    void run_batch(Batch& batch, std::size_t runs, const TimedSink& sink) {
        std::vector<std::atomic<bool>> reported(runs);
        run_tasks(batch, [&](std::size_t index, RunResult result, double seconds) {
            if (reported.at(index).exchange(true)) {
                throw std::logic_error("the back end gave two results for one run");
            }
            sink(index, std::move(result), seconds);
        });
        if (!should_stop() && !std::ranges::all_of(reported, &is_set)) {
            throw std::logic_error("the back end gave no result for a run");
        }
    }

    static bool is_set(const std::atomic<bool>& flag) { return flag; }

    void run_tasks(Batch& batch, const TimedSink& sink) {
        const std::size_t tasks = batch.tasks();
        std::atomic<std::size_t> next_task = 0;
        const auto work = [&](unsigned worker) {
            Stopwatch stopwatch;
            const ResultSink timed_sink = [&](std::size_t index, RunResult result) {
                sink(index, std::move(result), stopwatch.lap());
            };
            guarded([&] {
                for (std::size_t task = next_task++; task < tasks && !should_stop();
                     task = next_task++) {
                    batch.run(task, worker, timed_sink);
                }
            });
        };
        std::vector<std::jthread> threads;
        for (unsigned worker = 1; worker < schedule_.workers && worker < tasks; ++worker) {
            threads.emplace_back(work, worker);
        }
        work(0);
    }

    Backend& backend_;
    const Plan& plan_;
    const Schedule& schedule_;
    Recorder recorder_;
    const Catalog* catalog_;
    std::uint64_t next_run_ = 0;
    std::atomic<bool> failed_ = false;
    std::exception_ptr failure_;
    Writer writer_;
};

} // namespace

std::string suffix_of(Shard shard) {
    return shard.count == 1 ? "" : fmt::format("-{}of{}", shard.index, shard.count);
}

std::uint64_t count_pending(const Plan& plan, const Schedule& schedule) {
    std::uint64_t count = 0;
    for (std::uint64_t run = 0; run < plan.runs; ++run) {
        count += is_pending(plan, schedule, run) ? 1 : 0;
    }
    return count;
}

void execute(Backend& backend, const Plan& plan, const Schedule& schedule, const Commit& commit) {
    Execution(backend, plan, schedule, commit).run();
}

} // namespace upset::campaign
