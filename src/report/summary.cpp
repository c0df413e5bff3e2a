#include "report/summary.hpp"

#include "common/numbers.hpp"

#include <numeric>

namespace upset::report {

using campaign::find_fact;
using campaign::Outcome;
namespace key = campaign::key;

TargetSummary summarize(const campaign::TargetPlan& plan, const store::OutcomeCounts& counts,
                        double confidence, std::optional<double> fit_per_mbit) {
    constexpr auto masked = static_cast<std::size_t>(Outcome::masked);
    constexpr auto not_injected = static_cast<std::size_t>(Outcome::not_injected);
    TargetSummary summary;
    summary.plan = plan;
    summary.counts = counts;
    summary.runs = std::accumulate(counts.begin(), counts.end(), std::uint64_t{0});
    summary.injected = summary.runs - counts[not_injected];
    if (summary.injected == 0) {
        return summary;
    }

    // Every fault outside the sampled bits is masked.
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

    if (plan.exposure != 0) {
        // Bits x time includes the points at which nothing could be injected, so here they count.
        const stats::Estimate failing_bits =
            stats::wilson(failures, summary.runs, confidence).times(sampled_bits);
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

    const auto counts = results.count_outcomes();
    for (const campaign::TargetPlan& plan : description.targets) {
        summary.targets.push_back(
            summarize(plan, counts.at(plan.name), summary.confidence, fit_per_mbit));
        summary.runs += summary.targets.back().runs;
        summary.planned += plan.planned;
    }
    return summary;
}

} // namespace upset::report
