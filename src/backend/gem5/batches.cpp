#include "backend/gem5/batches.hpp"

#include "backend/gem5/log.hpp"
#include "campaign/steps.hpp"

#include <algorithm>

namespace upset::gem5 {
namespace {

struct Run {
    std::size_t index = 0;
    std::string faults;
    Verdict verdict;
    campaign::Holding holding;
    std::uint64_t tick = 0; ///< before which it branches off the fault-free run

    /// Adds what the run itself cannot tell.
    [[nodiscard]] campaign::RunResult completed(campaign::RunResult result,
                                                std::string_view step) const {
        result.epochs.first_access = verdict.epochs.first_access;
        result.epoch_cycles.first_access = verdict.epoch_cycles.first_access;
        result.holding = holding;
        result.decided_by = step;
        return result;
    }
};

void run_branches(const Subject& subject, Server& server, std::span<const Run> branches,
                  std::string_view step, const campaign::ResultSink& sink) {
    Json request = subject.request("runs");
    for (std::size_t place = 0; const Run& run : branches) {
        request["runs"].push_back({{"tick", run.tick}, {"index", place++}, {"faults", run.faults}});
    }
    server.send(request);
    for (std::size_t left = branches.size();; --left) {
        Record record = server.receive();
        if (record.fields.contains("last")) {
            if (left == 0) {
                return;
            }
            throw std::runtime_error("gem5 has failed before a fault: " +
                                     complaint_in(record.blobs.at("log")));
        }
        campaign::RunResult result = subject.result_of(record);
        // A run whose faults have not come is the golden run, which ends well.
        if (!result.injected && result.ending != campaign::Ending::exit) {
            throw std::runtime_error("gem5 has failed before a fault: " +
                                     complaint_in(record.blobs.at("log")));
        }
        const Run& run = branches[record.fields.at("run")];
        sink(run.index, run.completed(std::move(result), step));
    }
}

class OneProcessEach final : public campaign::Batch {
public:
    OneProcessEach(const Subject& subject, std::vector<Run> runs)
        : subject_(subject), runs_(std::move(runs)) {}

    [[nodiscard]] std::size_t tasks() const override { return runs_.size(); }

    void run(std::size_t task, unsigned, const campaign::ResultSink& sink) override try {
        Server server(subject_.launch());
        run_branches(subject_, server, std::span(runs_).subspan(task, 1),
                     campaign::step::simulation, sink);
    } catch (const campaign::Interrupted&) {
        return;
    }

private:
    const Subject& subject_;
    std::vector<Run> runs_;
};

class PrunedAndForked final : public campaign::Batch {
public:
    PrunedAndForked(Subject& subject, std::vector<Run> runs, unsigned workers, bool starts_late)
        : subject_(subject),
          step_(starts_late ? campaign::step::start_late : campaign::step::simulation) {
        std::vector<Run> live;
        for (Run& run : runs) {
            run.tick = starts_late ? run.verdict.last_fork : run.tick;
            (run.verdict.is_live ? live : dead_).push_back(std::move(run));
        }
        // Early runs are long and late ones short, so each share takes some of both.
        std::ranges::stable_sort(live, {}, &Run::tick);
        shares_.resize(std::clamp<std::size_t>(live.size(), 1, workers));
        for (std::size_t place = 0; place < live.size(); ++place) {
            shares_[place % shares_.size()].push_back(std::move(live[place]));
        }
    }

    [[nodiscard]] std::size_t tasks() const override { return shares_.size(); }

    void run(std::size_t task, unsigned, const campaign::ResultSink& sink) override try {
        if (task != 0) {
            Server server(subject_.launch());
            run_branches(subject_, server, shares_[task], step_, sink);
            return;
        }
        for (const Run& run : dead_) {
            campaign::RunResult result = subject_.golden().result;
            result.injected = run.verdict.epochs.injection.has_value();
            result.epochs.injection = run.verdict.epochs.injection;
            result.epoch_cycles = run.verdict.epoch_cycles;
            result.part = run.verdict.part;
            sink(run.index, run.completed(std::move(result), campaign::step::prune));
        }
        if (!shares_.front().empty()) {
            run_branches(subject_, subject_.server(), shares_.front(), step_, sink);
        }
    } catch (const campaign::Interrupted&) {
        return;
    }

private:
    Subject& subject_;
    std::string_view step_;
    std::vector<Run> dead_;
    std::vector<std::vector<Run>> shares_;
};

} // namespace

std::unique_ptr<campaign::Batch> make_batch(Subject& subject,
                                            std::span<const campaign::FaultList> runs,
                                            unsigned workers, campaign::Acceleration acceleration) {
    subject.golden();
    std::vector<std::string> texts;
    texts.reserve(runs.size());
    for (const campaign::FaultList& faults : runs) {
        texts.push_back(subject.system().translate(faults));
    }
    // Even plain runs take their first access from here.
    const std::vector<Verdict> verdicts = subject.watch(texts);
    std::vector<Run> studied;
    studied.reserve(runs.size());
    for (std::size_t index = 0; index < runs.size(); ++index) {
        studied.push_back({index, std::move(texts[index]), verdicts.at(index),
                           subject.system().holding_of(runs[index]), subject.first_tick()});
    }
    if (acceleration == campaign::Acceleration::none) {
        return std::make_unique<OneProcessEach>(subject, std::move(studied));
    }
    return std::make_unique<PrunedAndForked>(subject, std::move(studied), workers,
                                             acceleration != campaign::Acceleration::prune);
}

} // namespace upset::gem5
