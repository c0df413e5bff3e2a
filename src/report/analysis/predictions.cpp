// Predicts what the runs that a manifestation limit cut off would have done, by GeFIN's table I.
#include "common/numbers.hpp"
#include "report/analysis/analysis.hpp"
#include "report/analysis/scope.hpp"

#include <fmt/core.h>

namespace upset::report {
namespace {

using campaign::Part;

/// `seen` of all effects show within `cycles` of the first access.
struct Rule {
    std::string_view cells;
    std::uint64_t cycles;
    double seen;
};

constexpr std::array<Rule, 3> rules{{{"in-flight registers and the load/store queue", 1000, 1},
                                     {"architectural registers", 10'000, 0.9},
                                     {"instruction lines", 100'000, 0.9}}};

std::optional<std::size_t> rule_for(const Run& run) {
    const fault::Fault* const fault = run.only_fault();
    if (fault == nullptr || fault->duration.span != 0 || fault->duration.period != 0) {
        return std::nullopt;
    }
    const std::string& structure = fault->site.structure;
    if (structure == "lsq" || run.part == name_of(Part::in_flight)) {
        return 0;
    }
    if (structure == "reg" || run.part == name_of(Part::architectural)) {
        return 1;
    }
    if (structure == "l1i" || (structure == "l2" && run.part == name_of(Part::instructions))) {
        return 2;
    }
    return std::nullopt;
}

class Predictions : public Analysis {
public:
    explicit Predictions(const Summary& summary) : targets_(summary.targets.size()) {
        if (const char* const key = campaign::key::manifestation_limit; summary.has(key)) {
            limit_ = parse_integer(summary.fact(key), summary.database + ": " + key);
        }
    }

    void add(const Run& run) override {
        Seen& own = targets_[run.target];
        own.effects += run.has_effect() ? run.weight : 0;
        const auto rule = rule_for(run);
        if (rule && limit_ >= rules.at(*rule).cycles) {
            const bool is_cut_off = run.ending == name_of(campaign::Ending::manifestation_limit);
            own.cut_off.at(*rule) += run.count_if(is_cut_off);
            if (run.has_effect()) {
                const bool is_early = run.manifestation() <= rules.at(*rule).cycles;
                (is_early ? own.early : own.late).at(*rule) += run.weight;
            }
        }
    }

    void finish(Summary& summary) override {
        Table table{"predictions",
                    "Predictions for the undecided runs (not measured)",
                    {{"target", "target"},
                     {"undecided", "undecided"},
                     {"predicted", "with a rule"},
                     {"predicted_hardware_vulnerability", "predicted hardware vulnerability"},
                     {"predicted_avf", "predicted AVF"}}};
        for (const Scope& scope : target_scopes(summary)) {
            const std::size_t index = scope.members.front().target;
            table.rows.push_back(predict(summary, summary.targets[index], targets_[index]));
        }
        std::string note = "These rules come from GeFIN's measurements on Arm, and each needs a "
                           "--manifestation-limit of at least its cycles.";
        for (const Rule& rule : rules) {
            note += fmt::format(" For {}, {:g}% of all effects show within {} cycles.", rule.cells,
                                100 * rule.seen, rule.cycles);
        }
        table.notes = {note +
                       " Data lines and runs at the idle limit have no rule, and stay open."};
        summary.tables.push_back(std::move(table));
    }

private:
    /// The arrays have an element for each rule.
    struct Seen {
        double effects = 0;
        std::array<double, rules.size()> early{};
        std::array<double, rules.size()> late{};
        std::array<Count, rules.size()> cut_off{};
    };

    static Row predict(const Summary& summary, const TargetSummary& target, const Seen& seen) {
        Count predicted;
        double missed = 0;
        for (std::size_t rule = 0; rule < rules.size(); ++rule) {
            const double expected = seen.early.at(rule) * ((1 / rules.at(rule).seen) - 1);
            missed += std::clamp(expected - seen.late.at(rule), 0.0, seen.cut_off.at(rule).weight);
            predicted += seen.cut_off.at(rule);
        }
        const double unit = target.rate({1, 1, 1}).value;
        const double open = (target.undecided().weight - predicted.weight) * unit;
        const auto figure = [&](double weight) { return Figure{{weight * unit, 0, 0, open}}; };
        // Software is taken to mask the missed effects as it did the others.
        const double failures = target.failures().weight;
        const double failing = seen.effects > 0 ? failures / seen.effects : 0;
        return {target.plan.name, target.undecided().runs, predicted.runs,
                figure(seen.effects + missed),
                summary.observes_flow() ? Cell() : figure(failures + (missed * failing))};
    }

    std::uint64_t limit_ = 0;
    std::vector<Seen> targets_;
};

} // namespace

std::unique_ptr<Analysis> analyse_predictions(const Inputs& inputs) {
    return inputs.wishes.predict && !inputs.summary.lossy_modes().empty()
               ? std::make_unique<Predictions>(inputs.summary)
               : nullptr;
}

} // namespace upset::report
