// How far faults move the performance counters, and whether that gives an SDC away.
#include "report/analysis/analysis.hpp"
#include "report/analysis/scope.hpp"
#include "stats/separation.hpp"

namespace upset::report {
namespace {

using campaign::Outcome;
using stats::Distribution;
using Observations = std::vector<stats::Observation>;

constexpr int curve_steps = 50;

struct Variations {
    Observations all;
    Observations for_choosing;
    Observations for_measuring;
};

Cell share_above(const Scope& scope, const Observations& observations, double threshold) {
    Count above;
    Count all;
    for (const auto& [value, weight] : observations) {
        const Count one{1, weight, weight * weight};
        all += one;
        above += value > threshold ? one : Count{};
    }
    return scope.share(above, all);
}

/// The corners of the ROC curve at evenly spaced quantiles of both classes, from (0, 0) to (1, 1).
void add_curve(Table& table, const std::string& target, const Distribution& sdc,
               const Distribution& masked) {
    std::vector<std::pair<double, double>> points{{1, 1}};
    for (int step = 0; step <= curve_steps; ++step) {
        for (const Distribution* const outcome : {&sdc, &masked}) {
            const double threshold = outcome->quantile(static_cast<double>(step) / curve_steps);
            points.emplace_back(masked.share_above(threshold), sdc.share_above(threshold));
        }
    }
    std::ranges::sort(points);
    points.erase(std::ranges::unique(points).begin(), points.end());
    for (const auto& [false_alarms, caught] : points) {
        table.rows.push_back({target, false_alarms, caught});
    }
}

class Counters : public Analysis {
public:
    explicit Counters(const Summary& summary) : targets_(summary.targets.size()) {
        for (const auto& [name, value] : summary.facts_under(campaign::key::counter_prefix)) {
            if (value == "0") {
                silent_.push_back(name);
            }
        }
    }

    void add(const Run& run) override {
        if (!run.counter_variation) {
            return;
        }
        Variations& own = targets_[run.target][run.outcome];
        const stats::Observation observation{*run.counter_variation, run.weight};
        own.all.push_back(observation);
        own.for_choosing.insert(own.for_choosing.end(), run.is_for_choosing ? 1 : 0, observation);
        own.for_measuring.insert(own.for_measuring.end(), run.is_for_measuring ? 1 : 0,
                                 observation);
        for (std::size_t counter = 0; counter < silent_.size(); ++counter) {
            if (const std::uint64_t value = run.counter(silent_[counter]); value != 0) {
                auto& [runs, highest] = moved_[{run.target, counter, run.outcome}];
                ++runs;
                highest = std::max(highest, value);
            }
        }
    }

    void finish(Summary& summary) override {
        summary.tables.push_back(variation(summary));
        summary.tables.push_back(moved(summary));
        add_separation(summary);
    }

private:
    [[nodiscard]] Table variation(const Summary& summary) const {
        Table table{"counter_variation",
                    "Variation of the performance counters",
                    {{"target", "target"},
                     {"outcome", "outcome"},
                     {"runs", "runs"},
                     {"mean_percent", "mean, %"},
                     {"median_percent", "median, %"},
                     {"highest_percent", "highest, %"},
                     {"above_zero", "runs above 0"}}};
        for (const Scope& scope : target_scopes(summary)) {
            for (const auto& [outcome, variations] : targets_[scope.members.front().target]) {
                const Distribution all(variations.all);
                table.rows.push_back({scope.name, std::string(name_of(outcome)), all.size(),
                                      all.mean(), all.quantile(0.5), all.quantile(1),
                                      share_above(scope, variations.all, 0)});
            }
        }
        table.notes = {"A run's variation is the mean of |faulty - golden| / golden over the 20 "
                       "counters. Only runs that exited have one."};
        if (summary.any_target([](const TargetSummary& target) {
                return target.is_exhaustive() || target.plan.sampled_bits < target.plan.bits;
            })) {
            table.notes.emplace_back("Faults that needed no run are left out, here and below.");
        }
        return table;
    }

    [[nodiscard]] Table moved(const Summary& summary) const {
        Table table{"counters_from_zero",
                    "Counters that are 0 in the golden run, and so in no mean, but moved",
                    {{"target", "target"},
                     {"counter", "counter"},
                     {"outcome", "outcome"},
                     {"runs", "runs"},
                     {"highest", "highest"}}};
        for (const auto& [key, found] : moved_) {
            const auto& [target, counter, outcome] = key;
            table.rows.push_back({summary.targets[target].plan.name, silent_[counter],
                                  std::string(name_of(outcome)), found.first, found.second});
        }
        return table;
    }

    void add_separation(Summary& summary) {
        Table table{"counter_threshold",
                    "Telling SDC from masked runs by their variation",
                    {{"target", "target"},
                     {"auc", "area under the ROC curve"},
                     {"threshold_percent", "threshold, %"},
                     {"sdc_flagged", "SDC above it"},
                     {"masked_flagged", "masked runs above it"}}};
        Table curve{"counter_roc", "", {{"target"}, {"masked_flagged"}, {"sdc_flagged"}}};
        curve.audience = Audience::json;
        for (const Scope& scope : target_scopes(summary)) {
            const Variations& sdc = targets_[scope.members.front().target][Outcome::sdc];
            const Variations& masked = targets_[scope.members.front().target][Outcome::masked];
            if (sdc.all.empty() || masked.all.empty()) {
                continue;
            }
            const Distribution positive(sdc.all);
            const Distribution negative(masked.all);
            Row& row = table.rows.emplace_back(table.columns.size());
            row[0] = scope.name;
            row[1] = Figure{stats::area_under_curve(positive, negative, summary.confidence),
                            scope.is_sampled, Unit::amount};
            if (!sdc.for_choosing.empty() && !masked.for_choosing.empty()) {
                const double threshold = stats::best_threshold(Distribution(sdc.for_choosing),
                                                               Distribution(masked.for_choosing));
                row[2] = threshold;
                row[3] = share_above(scope, sdc.for_measuring, threshold);
                row[4] = share_above(scope, masked.for_measuring, threshold);
            }
            add_curve(curve, scope.name, positive, negative);
        }
        table.notes = {"An area of 0.5 is no better than chance, and 1 is perfect."};
        if (summary.any_target(&TargetSummary::is_sampled)) {
            table.notes[0] += " The threshold was chosen on half of the runs, and is measured on "
                              "the other half.";
        }
        summary.tables.push_back(std::move(table));
        summary.tables.push_back(std::move(curve));
    }

    std::vector<std::map<Outcome, Variations>> targets_;
    std::vector<std::string> silent_; ///< the counters that are 0 in the golden run
    /// By target, silent counter and outcome: the runs, and the highest value.
    std::map<std::tuple<std::size_t, std::size_t, Outcome>, std::pair<std::uint64_t, std::uint64_t>>
        moved_;
};

} // namespace

std::unique_ptr<Analysis> analyse_counters(const Inputs& inputs) {
    return inputs.summary.has(campaign::key::counters) ? std::make_unique<Counters>(inputs.summary)
                                                       : nullptr;
}

} // namespace upset::report
