#include "report/summary.hpp"

#include "common/numbers.hpp"

#include <algorithm>
#include <numeric>

namespace upset::report {

using campaign::find_fact;
using campaign::Outcome;
namespace key = campaign::key;

namespace {

constexpr auto masked = static_cast<std::size_t>(Outcome::masked);
constexpr auto not_injected = static_cast<std::size_t>(Outcome::not_injected);

/// Sets the rates, and returns the failing bits at an average moment. What no run stands for is
/// masked.
stats::Estimate weigh(TargetSummary& summary, const store::Tally& tally) {
    const campaign::TargetPlan& plan = summary.plan;
    const auto exactly = [](double value) { return stats::Estimate{value, value, value}; };
    const double faults =
        static_cast<double>(plan.bits) * static_cast<double>(plan.exhausted_moments.value());
    double failures = 0;
    for (std::size_t outcome = 0; outcome < tally.weights.size(); ++outcome) {
        if (outcome != masked && outcome != not_injected) {
            summary.rates.at(outcome) = exactly(tally.weights.at(outcome) / faults);
            failures += tally.weights.at(outcome);
        }
    }
    summary.avf = exactly(failures / faults);
    summary.rates[masked] = summary.avf->complement();
    return exactly(failures / static_cast<double>(plan.exposure));
}

/// The same from a sample. Every fault outside the sampled bits is masked.
stats::Estimate infer(TargetSummary& summary, double confidence) {
    const campaign::TargetPlan& plan = summary.plan;
    const store::OutcomeCounts& counts = summary.counts;
    const auto sampled_bits = static_cast<double>(plan.sampled_bits);
    const double share = summary.is_sampled() ? sampled_bits / static_cast<double>(plan.bits) : 1;
    const auto rate = [&](std::uint64_t count) {
        return stats::wilson(count, summary.injected, confidence).times(share);
    };
    const std::uint64_t failures = summary.injected - counts[masked];
    summary.avf = rate(failures);
    for (std::size_t outcome = 0; outcome < counts.size(); ++outcome) {
        if (outcome != not_injected) {
            summary.rates.at(outcome) = rate(counts.at(outcome));
        }
    }
    if (share < 1) {
        summary.rates[masked] = summary.avf->complement();
    }
    // Bits x time includes the points at which nothing could be injected, so here they count.
    return stats::wilson(failures, summary.runs, confidence).times(sampled_bits);
}

} // namespace

TargetSummary summarize(const campaign::TargetPlan& plan, const store::Tally& tally,
                        double confidence, std::optional<double> fit_per_mbit) {
    TargetSummary summary;
    summary.plan = plan;
    summary.counts = tally.runs;
    summary.runs = std::accumulate(tally.runs.begin(), tally.runs.end(), std::uint64_t{0});
    summary.injected = summary.runs - tally.runs[not_injected];
    // Part of an enumeration is no sample, and says nothing of the rest.
    const bool has_rates = summary.is_exhaustive()
                               ? summary.runs >= plan.planned && plan.exhausted_moments != 0
                               : summary.injected != 0;
    if (!has_rates) {
        return summary;
    }
    const stats::Estimate failing_bits =
        summary.is_exhaustive() ? weigh(summary, tally) : infer(summary, confidence);
    if (plan.exposure != 0) {
        summary.failing_bit_ticks = failing_bits.times(static_cast<double>(plan.exposure));
        if (fit_per_mbit && plan.condition.empty()) {
            summary.fit = failing_bits.times(*fit_per_mbit / 1e6);
        }
    }
    return summary;
}

Summary summarize(const std::string& database, std::optional<double> fit_per_mbit) {
    const store::Results results(database);
    const campaign::Description& description = results.description();
    const auto number = [&](const char* name) {
        return parse_integer(find_fact(description.identity, name).value_or(""),
                             database + ": " + name);
    };

    Summary summary;
    summary.database = database;
    summary.identity = description.identity;
    for (const auto& [name, value] : description.identity) {
        if (name == key::program || name.starts_with(key::argument_prefix)) {
            summary.command.push_back(value);
        }
    }
    summary.faults = find_fact(description.notes, key::faults).value_or("");
    summary.confidence = parse_share(find_fact(description.notes, key::confidence).value_or(""),
                                     database + ": " + key::confidence);
    summary.instructions = number(key::instructions);
    if (find_fact(description.identity, key::cycles)) {
        summary.cycles = number(key::cycles);
    }
    summary.exit_status = number(key::exit_status);
    summary.fit_per_mbit = fit_per_mbit;

    const store::Tallies tallies = results.count();
    auto seconds = results.seconds();
    for (const auto& [step, runs] : tallies.steps) {
        summary.steps.push_back({step, runs, seconds[step]});
    }
    std::ranges::stable_sort(summary.steps, std::greater(), &StepSummary::runs);
    summary.preparation_seconds = seconds[std::string(store::preparation_activity)];
    summary.golden_seconds = seconds[std::string(store::golden_activity)];
    for (const campaign::TargetPlan& plan : description.targets) {
        summary.targets.push_back(
            summarize(plan, tallies.targets.at(plan.name), summary.confidence, fit_per_mbit));
        summary.runs += summary.targets.back().runs;
        summary.planned += plan.planned;
    }
    return summary;
}

} // namespace upset::report
