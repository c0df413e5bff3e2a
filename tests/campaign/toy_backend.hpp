// A back end whose fault space and outcomes are known by construction.
#pragma once

#include "campaign/backend.hpp"
#include "common/error.hpp"

namespace upset::campaign {

inline Output output(std::string name, std::string bytes) {
    return {std::move(name), std::make_shared<const std::string>(std::move(bytes))};
}

/// It runs for 1000 cycles, of which `kernel` takes 100 to 110 and 500 to 530. A run crashes if
/// its first fault comes in the first half.
class ToyBackend : public Backend {
public:
    std::function<void(const FaultList&)> before_run = [](const FaultList&) {};
    bool loses_results = false;
    std::vector<std::size_t> batch_sizes;
    int golden_calls = 0;
    std::size_t plain_runs = 0;
    std::function<bool(const FaultList&)> misjudged = [](const FaultList&) { return false; };

    ToyBackend() {
        golden_.result.outputs = {output("<stdout>", "fine")};
        golden_.duration = 1000;
    }

    [[nodiscard]] fault::Clock clock() const override { return fault::Clock::cycle; }
    [[nodiscard]] std::vector<std::pair<std::string, std::string>> figures() const override {
        return {};
    }
    [[nodiscard]] std::vector<TargetDescription> targets() const override { return {}; }
    void check(const fault::Fault& fault) const override {
        if (fault.site.structure == "unknown" || fault.trigger.location == "unknown") {
            throw InputError("unknown name");
        }
    }
    const GoldenRun& golden() override {
        ++golden_calls;
        return golden_;
    }

    FaultSpace space(const std::string& target, SpaceOptions options) override {
        if (target == "reg") {
            return {{group("int", 3, 64, 1), group("fp", 2, 32, 1)}, 256};
        }
        if (target == "cache") {
            return {{group(target, 64, 8, 16)}, 512, false, options.valid_only};
        }
        if (target == "mem" || target == "idle") {
            const std::uint64_t touched = target == "mem" ? 10 : 0;
            return {{group(target, options.touched_only ? touched : 1000, 8, 1)},
                    8000,
                    options.touched_only};
        }
        throw InputError("unknown target");
    }

    std::vector<TimeSpan> spans(const Window& window) override {
        if (std::holds_alternative<FunctionWindow>(window)) {
            return {{100, 110}, {500, 530}};
        }
        return {{0, golden().duration}};
    }

    std::unique_ptr<Batch> prepare(std::span<const FaultList> runs, unsigned) override {
        batch_sizes.push_back(runs.size());
        return std::make_unique<ToyBatch>(*this, runs);
    }

    /// Without acceleration, a run that `misjudged` picks has another exit status.
    std::unique_ptr<Batch> prepare_plainly(std::span<const FaultList> runs, unsigned) override {
        plain_runs += runs.size();
        return std::make_unique<ToyBatch>(*this, runs, true);
    }

private:
    static CellGroup group(const std::string& name, std::uint64_t cells, unsigned bits,
                           std::uint64_t block) {
        return {cells, bits, block,
                [name](std::uint64_t cell) { return fault::Site{name, std::to_string(cell)}; }};
    }

    class ToyBatch : public Batch {
    public:
        ToyBatch(ToyBackend& backend, std::span<const FaultList> runs, bool is_plain = false)
            : backend_(&backend), runs_(runs), is_plain_(is_plain) {}

        [[nodiscard]] std::size_t tasks() const override { return runs_.size(); }
        void run(std::size_t task, unsigned, const ResultSink& sink) override {
            const std::size_t index = runs_.size() - 1 - task;
            backend_->before_run(runs_[index]);
            RunResult result = backend_->golden_.result;
            result.injected = true;
            if (runs_[index].front().trigger.count < 500) {
                result.ending = Ending::signal;
                result.code = 11;
            }
            result.code += is_plain_ && backend_->misjudged(runs_[index]) ? 1 : 0;
            if (!backend_->loses_results) {
                sink(index, result);
            }
        }

    private:
        ToyBackend* backend_;
        std::span<const FaultList> runs_;
        bool is_plain_;
    };

    GoldenRun golden_;
};

} // namespace upset::campaign
