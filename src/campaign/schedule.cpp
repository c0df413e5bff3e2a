#include "campaign/schedule.hpp"

#include "fault/syntax.hpp"

#include <algorithm>
#include <stdexcept>

namespace upset::campaign {
namespace {

bool is_pending(const Plan& plan, const Schedule& schedule, std::uint64_t run) {
    return run / plan.round % schedule.shard.count == schedule.shard.index &&
           (run >= schedule.done.size() || !schedule.done[run]);
}

struct Block {
    std::vector<std::uint64_t> runs;
    std::vector<std::string> targets;
    std::vector<FaultList> faults;
};

class Execution {
public:
    Execution(Backend& backend, const Plan& plan, const Schedule& schedule, const Commit& commit)
        : backend_(backend), plan_(plan), schedule_(schedule), recorder_(backend.golden()),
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
                RunResult result) {
        RunRecord record = recorder_.record(std::move(result));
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
                nothing.decided_by = "plan";
                report(next_run_, run.target, {}, std::move(nothing));
                continue;
            }
            block.runs.push_back(next_run_);
            block.targets.push_back(std::move(run.target));
            block.faults.push_back(std::move(run.faults));
        }
        return block;
    }

    void run_block(const Block& block) {
        if (block.runs.empty()) {
            return;
        }
        std::vector<std::atomic<bool>> reported(block.runs.size());
        const ResultSink sink = [&](std::size_t index, RunResult result) {
            if (reported.at(index).exchange(true)) {
                throw std::logic_error("the back end gave two results for one run");
            }
            report(block.runs[index], block.targets[index], block.faults[index], std::move(result));
        };
        run_tasks(*backend_.prepare(block.faults, schedule_.workers), sink);
        if (!should_stop() && !std::ranges::all_of(reported, &is_set)) {
            throw std::logic_error("the back end gave no result for a run");
        }
    }

    static bool is_set(const std::atomic<bool>& flag) { return flag; }

    void run_tasks(Batch& batch, const ResultSink& sink) {
        const std::size_t tasks = batch.tasks();
        std::atomic<std::size_t> next_task = 0;
        const auto work = [&](unsigned worker) {
            guarded([&] {
                for (std::size_t task = next_task++; task < tasks && !should_stop();
                     task = next_task++) {
                    batch.run(task, worker, sink);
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
    std::uint64_t next_run_ = 0;
    std::atomic<bool> failed_ = false;
    std::exception_ptr failure_;
    Writer writer_;
};

} // namespace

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
