// Turns counts of one target's runs into rates over the whole target.
#pragma once

#include "report/table.hpp"
#include "store/results.hpp"

namespace upset::report {

/// An undecided run is neither a failure nor masked.
constexpr bool is_failure(campaign::Outcome outcome) {
    return outcome != campaign::Outcome::masked && outcome != campaign::Outcome::undecided &&
           outcome != campaign::Outcome::not_injected;
}

/// Some runs, with the weight of the faults that they stand for.
struct Count {
    std::uint64_t runs = 0;
    double weight = 0;
    double squares = 0; ///< of the weights, which tell how large a sample they are worth

    Count& operator+=(const Count& more) {
        runs += more.runs;
        weight += more.weight;
        squares += more.squares;
        return *this;
    }
    friend Count operator+(Count first, const Count& second) { return first += second; }
    [[nodiscard]] Count times(double factor) const {
        return {runs, weight * factor, squares * factor * factor};
    }
};

struct TargetSummary {
    campaign::TargetPlan plan;
    store::Tally tally;
    double confidence = 0;
    std::uint64_t runs = 0;
    std::uint64_t injected = 0;

    /// Indexed by Outcome, and over the whole target. All are absent if no run was injected, and
    /// that of `not_injected` always.
    std::array<std::optional<stats::Estimate>, campaign::outcomes.size()> rates;
    std::optional<stats::Estimate> not_masked;
    std::optional<stats::Estimate> failing_bit_ticks; ///< on the sampling clock
    std::optional<stats::Estimate> fit;

    /// Listed faults are no sample, so the intervals of their rates mean nothing.
    [[nodiscard]] bool is_listed() const { return plan.bits == 0; }
    [[nodiscard]] bool is_exhaustive() const { return plan.exhausted_moments.has_value(); }
    [[nodiscard]] bool is_sampled() const { return !is_listed() && !is_exhaustive(); }
    [[nodiscard]] bool has_rates() const { return not_masked.has_value(); }
    [[nodiscard]] bool has_bit_ticks() const { return failing_bit_ticks.has_value(); }
    [[nodiscard]] bool has_fit() const { return fit.has_value(); }

    [[nodiscard]] Count count(campaign::Outcome outcome) const;
    [[nodiscard]] Count failures() const;
    [[nodiscard]] Count undecided() const { return count(campaign::Outcome::undecided); }

    /// The share of all faults in the target that are like `hits`, or perhaps like `open`. Neither
    /// holds a dead fault, as those need not have runs. Needs `has_rates`.
    [[nodiscard]] stats::Estimate rate(const Count& hits, const Count& open = {}) const;
    /// The same in bits x time. Needs `has_bit_ticks`.
    [[nodiscard]] stats::Estimate bit_ticks(const Count& hits, const Count& open = {}) const;
    /// Nothing for nothing.
    [[nodiscard]] Cell cell(const std::optional<stats::Estimate>& estimate,
                            Unit unit = Unit::share) const;
};

/// `fit_per_mbit` is the raw rate: upsets in 10^9 hours in 10^6 bits.
TargetSummary summarize(const campaign::TargetPlan& plan, const store::Tally& tally,
                        double confidence, std::optional<double> fit_per_mbit);

} // namespace upset::report
