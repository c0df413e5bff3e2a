#include "backend/gem5/batches.hpp"
#include "backend/gem5/enumeration.hpp"
#include "campaign/window.hpp"
#include "fault/syntax.hpp"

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
        return campaign::spans_of(
            window, golden(), clock(),
            {[this](const fault::Trigger& trigger) { return cycle_of(trigger); },
             [this](const std::string& function) { return calls_of(function); }});
    }

    campaign::FlipClasses flip_classes(const std::string& target,
                                       std::span<const TimeSpan> spans) override {
        return live_flips(subject_, target, spans);
    }

    std::unique_ptr<campaign::Batch> prepare(std::span<const campaign::FaultList> runs,
                                             unsigned workers) override {
        return make_batch(subject_, runs, workers, subject_.workload().acceleration);
    }

    std::unique_ptr<campaign::Batch> prepare_plainly(std::span<const campaign::FaultList> runs,
                                                     unsigned workers) override {
        return make_batch(subject_, runs, workers, campaign::Acceleration::none);
    }

    [[nodiscard]] const campaign::Catalog* catalog() override {
        return subject_.system().catalog();
    }

private:
    std::uint64_t cycle_of(const fault::Trigger& trigger) {
        const fault::Fault mark{
            {"mark", ""}, {fault::Kind::flip, 1}, subject_.system().translate(trigger), {}};
        return subject_.cycle_of(subject_.watch({fault::to_string(mark)}).front().fired);
    }

    std::vector<TimeSpan> calls_of(const std::string& function) {
        std::vector<std::uint64_t> edges = subject_.repeat_golden(
            {{"kind", "function"}, {"entry", subject_.system().locate(function)}})["spans"];
        edges.push_back(golden().duration);
        std::vector<TimeSpan> spans;
        for (std::size_t entry = 0; entry + 1 < edges.size(); entry += 2) {
            spans.push_back({edges[entry], edges[entry + 1]});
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
