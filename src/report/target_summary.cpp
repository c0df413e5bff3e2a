#include "report/target_summary.hpp"

#include <numeric>

namespace upset::report {
namespace {

using campaign::Outcome;
using stats::Estimate;

/// Of `trials` runs of a sample, or exactly of `faults`.
Estimate share_of(const TargetSummary& target, const Count& hits, const Count& open,
                  std::uint64_t trials, double faults) {
    const auto share = [&](const Count& count) {
        return target.is_exhaustive() ? Estimate::exactly(count.weight / faults)
                                      : stats::wilson(count.runs, trials, target.confidence);
    };
    return Estimate::between(share(hits), share(hits + open));
}

} // namespace

Count TargetSummary::count(Outcome outcome) const {
    const auto index = static_cast<std::size_t>(outcome);
    return {tally.runs.at(index), tally.weights.at(index), tally.weights.at(index)};
}

Count TargetSummary::failures() const {
    Count all;
    for (const campaign::OutcomeInfo& info : campaign::outcomes) {
        all += is_failure(info.outcome) ? count(info.outcome) : Count{};
    }
    return all;
}

Estimate TargetSummary::rate(const Count& hits, const Count& open) const {
    const auto bits = static_cast<double>(plan.bits);
    // Every fault outside the sampled bits is masked.
    return share_of(*this, hits, open, injected, bits * plan.exhausted_moments.value_or(0))
        .times(is_sampled() ? plan.sampled_bits / bits : 1);
}

Estimate TargetSummary::bit_ticks(const Count& hits, const Count& open) const {
    // Bits x time includes the points at which nothing could be injected, so here they count.
    return share_of(*this, hits, open, runs, 1)
        .times(is_exhaustive() ? 1 : static_cast<double>(plan.sampled_bits) * plan.exposure);
}

Cell TargetSummary::cell(const std::optional<Estimate>& estimate, Unit unit) const {
    return estimate ? Cell(Figure{*estimate, is_sampled(), unit}) : Cell();
}

TargetSummary summarize(const campaign::TargetPlan& plan, const store::Tally& tally,
                        double confidence, std::optional<double> fit_per_mbit) {
    TargetSummary target;
    target.plan = plan;
    target.tally = tally;
    target.confidence = confidence;
    target.runs = std::accumulate(tally.runs.begin(), tally.runs.end(), std::uint64_t{0});
    target.injected = target.runs - target.count(Outcome::not_injected).runs;
    // Part of an enumeration is no sample, and says nothing of the rest.
    const bool has_rates = target.is_exhaustive()
                               ? target.runs >= plan.planned && plan.exhausted_moments != 0
                               : target.injected != 0;
    if (!has_rates) {
        return target;
    }
    const Count open = target.undecided();
    target.not_masked = target.rate(target.failures(), open);
    const bool lacks_dead_faults = target.is_exhaustive() || plan.sampled_bits < plan.bits;
    for (const campaign::OutcomeInfo& info : campaign::outcomes) {
        auto& rate = target.rates.at(static_cast<std::size_t>(info.outcome));
        if (info.outcome == Outcome::masked && lacks_dead_faults) {
            rate = target.not_masked->complement();
        } else if (info.outcome != Outcome::not_injected) {
            rate = target.rate(target.count(info.outcome),
                               info.outcome == Outcome::undecided ? Count{} : open);
        }
    }
    if (plan.exposure != 0) {
        target.failing_bit_ticks = target.bit_ticks(target.failures(), open);
        if (fit_per_mbit && plan.condition.empty()) {
            target.fit = target.failing_bit_ticks->times(*fit_per_mbit / 1e6 / plan.exposure);
        }
    }
    return target;
}

} // namespace upset::report
