// Turns a campaign's counts into the rates that every format of report shows.
#pragma once

#include "stats/estimate.hpp"
#include "store/results.hpp"

namespace upset::report {

struct TargetSummary {
    campaign::TargetPlan plan;
    store::OutcomeCounts counts{};
    std::uint64_t runs = 0;
    std::uint64_t injected = 0;

    /// Indexed by Outcome, and over the whole target. All are absent if no run was injected, and
    /// that of `not_injected` always.
    std::array<std::optional<stats::Estimate>, campaign::outcomes.size()> rates;
    std::optional<stats::Estimate> avf;
    std::optional<stats::Estimate> failing_bit_ticks; ///< on the sampling clock
    std::optional<stats::Estimate> fit;

    /// Listed faults are no sample, so the intervals of their rates mean nothing.
    [[nodiscard]] bool is_listed() const { return plan.bits == 0; }
    [[nodiscard]] bool is_exhaustive() const { return plan.exhausted_moments.has_value(); }
    [[nodiscard]] bool is_sampled() const { return !is_listed() && !is_exhaustive(); }
    [[nodiscard]] bool has_bit_ticks() const { return failing_bit_ticks.has_value(); }
    [[nodiscard]] bool has_fit() const { return fit.has_value(); }
};

/// The runs that one step of the acceleration decided.
struct StepSummary {
    std::string name;
    std::uint64_t runs = 0;
    double seconds = 0;
};

struct Summary {
    std::string database;
    campaign::Facts identity;
    std::vector<std::string> command;
    std::string faults;
    double confidence = 0;
    std::uint64_t instructions = 0;
    std::optional<std::uint64_t> cycles;
    std::uint64_t exit_status = 0;
    std::optional<double> fit_per_mbit;
    std::uint64_t runs = 0;
    std::uint64_t planned = 0;
    std::vector<TargetSummary> targets;
    std::vector<StepSummary> steps; ///< the busiest first
    double golden_seconds = 0;
    double preparation_seconds = 0;

    /// The unit of the sampling clock.
    [[nodiscard]] std::string_view tick() const { return cycles ? "cycle" : "instruction"; }
};

/// `fit_per_mbit` is the raw rate: upsets in 10^9 hours in 10^6 bits.
TargetSummary summarize(const campaign::TargetPlan& plan, const store::Tally& tally,
                        double confidence, std::optional<double> fit_per_mbit);

Summary summarize(const std::string& database, std::optional<double> fit_per_mbit);

} // namespace upset::report
