#include "campaign/record.hpp"

#include "campaign/digest.hpp"
#include "campaign/judge.hpp"

#include <algorithm>

namespace upset::campaign {
namespace {

std::uint64_t count_changes(std::string_view a, std::string_view b) {
    const std::size_t shared = std::min(a.size(), b.size());
    std::uint64_t changes = std::max(a.size(), b.size()) - shared;
    for (std::size_t i = 0; i < shared; ++i) {
        changes += a[i] == b[i] ? 0 : 1;
    }
    return changes;
}

} // namespace

double mean_variation(const Counters& golden, const Counters& faulty) {
    constexpr double counters_of_chaos = 20;
    double sum = 0;
    for (const auto& [name, expected] : golden) {
        const auto found = faulty.find(name);
        const std::uint64_t value = found == faulty.end() ? 0 : found->second;
        if (expected != 0) {
            sum += static_cast<double>(std::max(value, expected) - std::min(value, expected)) /
                   static_cast<double>(expected);
        }
    }
    return 100 * sum / counters_of_chaos;
}

Recorder::Recorder(const GoldenRun& golden, OutputRules rules)
    : golden_(&golden), judge_(std::make_shared<Judge>(golden, std::move(rules))) {
    for (const Output& output : golden.result.outputs) {
        digests_.push_back(digest(*output.bytes));
    }
    RunRecord own;
    measure_output(golden.result.outputs, own);
    golden_digest_ = *own.output_digest;
}

RunRecord Recorder::record(RunResult result) const {
    RunRecord record;
    record.outcome = classify(*golden_, result);
    record.decided_by = std::move(result.decided_by);
    if (!result.injected) {
        return record;
    }
    record.ending = result.ending;
    record.detector = std::move(result.detector);
    record.pc = result.pc;
    record.latency = result.latency;
    record.history = {result.epochs, result.epoch_cycles, result.part, result.holding,
                      result.reader};
    record.corrector = std::move(result.corrector);
    record.correction_latency = result.correction_latency;
    record.timing = std::move(result.timing);
    if (!result.counters.empty()) {
        record.counter_variation = mean_variation(golden_->result.counters, result.counters);
    }
    record.counters = std::move(result.counters);
    if (result.ending == Ending::signal) {
        record.signal = result.code;
    } else if (result.ending == Ending::exit) {
        record.exit_status = result.code;
        if (record.outcome == Outcome::masked) {
            record.output_digest = golden_digest_;
            record.changed_bytes = 0;
        } else {
            measure_output(result.outputs, record);
        }
    } else if (result.ending == Ending::detector) {
        record.wrong_output = judge_->is_wrong_so_far(result.outputs);
    }
    if (record.outcome == Outcome::sdc || record.outcome == Outcome::no_output) {
        record.outcome = judge_->outcome_of(result.outputs);
    }
    if (record.outcome == Outcome::sdc) {
        if (const auto quality = judge_->quality_of(result.outputs, record.output_digest.value())) {
            record.score = quality->score;
            record.severity = quality->severity;
        }
    }
    return record;
}

void Recorder::measure_output(const std::vector<Output>& outputs, RunRecord& record) const {
    const std::vector<Output>& expected = golden_->result.outputs;
    std::uint64_t whole = 0;
    std::uint64_t changes = 0;
    std::size_t next = 0;
    for (const Output& output : outputs) {
        for (; next < expected.size() && expected[next].name < output.name; ++next) {
            changes += expected[next].bytes->size();
        }
        const bool known = next < expected.size() && expected[next].name == output.name;
        std::uint64_t part = 0;
        if (known && expected[next].bytes == output.bytes) {
            part = digests_[next];
        } else {
            part = digest(*output.bytes);
            changes +=
                known ? count_changes(*expected[next].bytes, *output.bytes) : output.bytes->size();
        }
        next += known ? 1 : 0;
        whole = digest(output.name, whole ^ part);
    }
    for (; next < expected.size(); ++next) {
        changes += expected[next].bytes->size();
    }
    record.output_digest = whole;
    record.changed_bytes = changes;
}

} // namespace upset::campaign
