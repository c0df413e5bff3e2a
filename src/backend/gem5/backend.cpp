#include "backend/gem5/batches.hpp"
#include "common/error.hpp"
#include "common/text.hpp"
#include "fault/syntax.hpp"

#include <fmt/core.h>

namespace upset::gem5 {
namespace {

using campaign::TimeSpan;

class Backend final : public campaign::Backend {
public:
    Backend(const campaign::Workload& workload, const Setup& setup) : subject_(workload, setup) {
        const Json& job = subject_.launch().job;
        figures_.emplace_back("gem5", subject_.server().description().at("version"));
        if (setup.config_script) {
            figures_.emplace_back("script", *setup.config_script);
            figures_.emplace_back("arguments", job.at("arguments").dump());
            return;
        }
        figures_.emplace_back("model", setup.model);
        for (const auto& [key, value] : job.at("figures").items()) {
            figures_.emplace_back(key, value.dump());
        }
    }

    [[nodiscard]] fault::Clock clock() const override { return fault::Clock::cycle; }

    [[nodiscard]] std::vector<std::pair<std::string, std::string>> figures() const override {
        return figures_;
    }

    [[nodiscard]] std::vector<campaign::TargetDescription> targets() const override {
        return subject_.system().targets();
    }

    void check(const fault::Fault& fault) const override {
        std::ignore = subject_.system().translate(campaign::FaultList{fault});
    }

    const campaign::GoldenRun& golden() override { return subject_.golden(); }

    campaign::FaultSpace space(const std::string& target, campaign::SpaceOptions options) override {
        return subject_.system().space(target, options,
                                       [this]() -> auto& { return subject_.lines_read(); });
    }

    std::vector<TimeSpan> spans(const campaign::Window& window) override {
        if (const auto* function = std::get_if<campaign::FunctionWindow>(&window)) {
            return spans_in(function->name);
        }
        const auto& [from, to] = std::get<campaign::TriggerWindow>(window);
        const TimeSpan span{from ? cycle_of(*from) : 0, to ? cycle_of(*to) : golden().duration};
        if (span.from >= span.to) {
            throw InputError(
                fmt::format("the window covers nothing of the golden run, which has {} "
                            "instructions in {} cycles; let it start before its own "
                            "end and the run's",
                            golden().instructions, golden().duration));
        }
        return {span};
    }

    std::unique_ptr<campaign::Batch> prepare(std::span<const campaign::FaultList> runs,
                                             unsigned workers) override {
        return make_batch(subject_, runs, workers,
                          subject_.workload().acceleration != campaign::Acceleration::none);
    }

    std::unique_ptr<campaign::Batch> prepare_plainly(std::span<const campaign::FaultList> runs,
                                                     unsigned workers) override {
        return make_batch(subject_, runs, workers, false);
    }

    [[nodiscard]] bool has_exact_histories() const override { return false; }

private:
    /// The end of the run, if the trigger never fires.
    std::uint64_t cycle_of(const fault::Trigger& trigger) {
        if (trigger.clock == fault::Clock::cycle) {
            return std::min(trigger.count, golden().duration);
        }
        if (trigger.clock == fault::Clock::visit && trigger.count == fault::Trigger::each_visit) {
            throw InputError(
                fmt::format("'{}' is no single moment; give the window one visit, as #1",
                            fault::to_string(trigger)));
        }
        const fault::Fault mark{
            {"mark", ""}, {fault::Kind::flip, 1}, subject_.system().translate(trigger), {}};
        const Json findings = subject_.repeat_golden(
            {{"kind", "watch"}, {"runs", Json::array({fault::to_string(mark)})}});
        return std::min(subject_.cycle_of(findings.at("verdicts").at(0).at(0)), golden().duration);
    }

    std::vector<TimeSpan> spans_in(const std::string& function) {
        std::vector<std::uint64_t> edges = subject_.repeat_golden(
            {{"kind", "function"}, {"entry", subject_.system().locate(function)}})["spans"];
        edges.push_back(golden().duration);
        std::vector<TimeSpan> spans;
        for (std::size_t entry = 0; entry + 1 < edges.size(); entry += 2) {
            if (edges[entry] < edges[entry + 1]) {
                spans.push_back({edges[entry], edges[entry + 1]});
            }
        }
        if (spans.empty()) {
            throw InputError(fmt::format("the golden run spends no cycle in {}; name a function "
                                         "that it calls, and that is not inlined",
                                         in_quotes(function)));
        }
        return spans;
    }

    Subject subject_;
    std::vector<std::pair<std::string, std::string>> figures_;
};

} // namespace

std::unique_ptr<campaign::Backend> make_backend(const campaign::Workload& workload,
                                                const Setup& setup) {
    return std::make_unique<Backend>(workload, setup);
}

} // namespace upset::gem5
