#include "backend/gem5/batches.hpp"

#include "backend/gem5/log.hpp"
#include "campaign/steps.hpp"

#include <algorithm>

namespace upset::gem5 {
namespace {

/// A run, and the tick before which it branches off the fault-free one.
struct Branch {
    std::uint64_t tick = 0;
    std::size_t index = 0;
    std::string faults;
};

void run_branches(const Subject& subject, Server& server, const std::vector<Branch>& branches,
                  std::string_view step, const campaign::ResultSink& sink) {
    Json request = subject.request("runs");
    for (const Branch& branch : branches) {
        request["runs"].push_back(
            {{"tick", branch.tick}, {"index", branch.index}, {"faults", branch.faults}});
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
        result.decided_by = step;
        sink(record.fields.at("run"), std::move(result));
    }
}

class OneProcessEach final : public campaign::Batch {
public:
    OneProcessEach(const Subject& subject, std::vector<std::string> runs)
        : subject_(subject), runs_(std::move(runs)) {}

    [[nodiscard]] std::size_t tasks() const override { return runs_.size(); }

    void run(std::size_t task, unsigned, const campaign::ResultSink& sink) override try {
        Server server(subject_.launch());
        run_branches(subject_, server, {{subject_.first_tick(), task, runs_[task]}},
                     campaign::step::simulation, sink);
    } catch (const campaign::Interrupted&) {
        return;
    }

private:
    const Subject& subject_;
    std::vector<std::string> runs_;
};

class PrunedAndForked final : public campaign::Batch {
public:
    PrunedAndForked(Subject& subject, std::vector<std::string> runs, unsigned workers)
        : subject_(subject) {
        const Json verdicts =
            subject.repeat_golden({{"kind", "watch"}, {"runs", runs}})["verdicts"];
        std::vector<Branch> live;
        for (std::size_t index = 0; index < runs.size(); ++index) {
            const auto [fired, is_injected, is_live, last_fork] =
                verdicts.at(index).get<std::array<std::uint64_t, 4>>();
            if (is_live != 0) {
                live.push_back({last_fork, index, std::move(runs[index])});
            } else {
                dead_.emplace_back(index, is_injected != 0);
            }
        }
        // Early runs are long and late ones short, so each share takes some of both.
        std::ranges::stable_sort(live, {}, &Branch::tick);
        shares_.resize(std::clamp<std::size_t>(live.size(), 1, workers));
        for (std::size_t place = 0; place < live.size(); ++place) {
            shares_[place % shares_.size()].push_back(std::move(live[place]));
        }
    }

    [[nodiscard]] std::size_t tasks() const override { return shares_.size(); }

    void run(std::size_t task, unsigned, const campaign::ResultSink& sink) override try {
        if (task != 0) {
            Server server(subject_.launch());
            run_branches(subject_, server, shares_[task], campaign::step::start_late, sink);
            return;
        }
        for (const auto& [index, is_injected] : dead_) {
            campaign::RunResult result = subject_.golden().result;
            result.injected = is_injected;
            result.decided_by = campaign::step::prune;
            sink(index, std::move(result));
        }
        if (!shares_.front().empty()) {
            run_branches(subject_, subject_.server(), shares_.front(), campaign::step::start_late,
                         sink);
        }
    } catch (const campaign::Interrupted&) {
        return;
    }

private:
    Subject& subject_;
    std::vector<std::pair<std::size_t, bool>> dead_; ///< and whether a fault found its site
    std::vector<std::vector<Branch>> shares_;
};

} // namespace

std::unique_ptr<campaign::Batch> make_batch(Subject& subject,
                                            std::span<const campaign::FaultList> runs,
                                            unsigned workers, bool accelerate) {
    subject.golden();
    std::vector<std::string> texts;
    texts.reserve(runs.size());
    for (const campaign::FaultList& faults : runs) {
        texts.push_back(subject.system().translate(faults));
    }
    if (!accelerate) {
        return std::make_unique<OneProcessEach>(subject, std::move(texts));
    }
    return std::make_unique<PrunedAndForked>(subject, std::move(texts), workers);
}

} // namespace upset::gem5
