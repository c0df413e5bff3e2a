#include "report/analysis/comparison.hpp"

#include "common/error.hpp"
#include "common/text.hpp"
#include "report/analysis/scope.hpp"
#include "report/overview.hpp"

#include <fmt/core.h>

namespace upset::report {
namespace {

using campaign::Outcome;
using stats::Estimate;
using Targets = std::vector<const TargetSummary*>;

/// Targets that both campaigns have: one, or several to be added up.
struct Match {
    const Summary* variant = nullptr;
    std::string name;
    Targets before;
    Targets after;
    bool in_bit_ticks = false; ///< or else in rates
    bool is_judged_alike = true;

    [[nodiscard]] bool is_sampled() const {
        return before.front()->is_sampled() || after.front()->is_sampled();
    }
};

struct Measure {
    const char* key;
    const char* title;
    std::optional<Outcome> outcome; ///< or all failures
};

void require_comparable(const Summary& baseline, const Summary& variant) {
    const std::string both = baseline.database + " and " + variant.database;
    if (!variant.is_complete()) {
        throw InputError(variant.database + " is incomplete, so its rates can be far off; finish "
                                            "the campaign");
    }
    if (variant.any_target(&TargetSummary::is_listed)) {
        throw InputError(variant.database + " holds listed faults, which stand for no others; "
                                            "compare sampled or exhaustive campaigns");
    }
    if (variant.tick() != baseline.tick()) {
        throw InputError(both + " count time in " + baseline.tick() + "s and in " + variant.tick() +
                         "s; run both on machines that have the same clock");
    }
    if (variant.observes_flow() != baseline.observes_flow()) {
        throw InputError(both + " observe different things; run both with the same --observe");
    }
}

/// Whether a run ends, and counts as a failure, by the same rules in both.
bool is_judged_alike(const Summary& baseline, const Summary& variant) {
    return std::ranges::all_of(
        std::array{"until.", "output-var.", "rule.", "timeout-factor"}, [&](const char* prefix) {
            return baseline.facts_under(prefix) == variant.facts_under(prefix);
        });
}

std::vector<Match> matches_of(const Summary& baseline, const Summary& variant) {
    std::vector<Match> matches;
    Match all{&variant, std::string(all_targets), {}, {}, true};
    for (const TargetSummary& before : baseline.targets) {
        for (const TargetSummary& after : variant.targets) {
            if (before.plan.name == after.plan.name && before.has_rates() && after.has_rates()) {
                matches.push_back({&variant,
                                   before.plan.name,
                                   {&before},
                                   {&after},
                                   before.has_bit_ticks() && after.has_bit_ticks()});
                all.before.push_back(&before);
                all.after.push_back(&after);
            }
        }
    }
    if (matches.empty()) {
        throw InputError(baseline.database + " and " + variant.database +
                         " have results for no common target; run both with the same --target");
    }
    if (matches.size() > 1 && can_be_added(all.before) && can_be_added(all.after)) {
        matches.insert(matches.begin(), std::move(all));
    }
    for (Match& match : matches) {
        match.is_judged_alike = is_judged_alike(baseline, variant);
    }
    return matches;
}

Estimate measure_of(const Targets& targets, const Match& match, const Measure& measure,
                    double confidence) {
    std::vector<Estimate> terms;
    for (const TargetSummary* const original : targets) {
        TargetSummary target = *original;
        target.confidence = confidence;
        const Count hits = measure.outcome ? target.count(*measure.outcome) : target.failures();
        terms.push_back(match.in_bit_ticks ? target.bit_ticks(hits, target.undecided())
                                           : target.rate(hits, target.undecided()));
    }
    return terms.size() == 1 ? terms.front() : stats::sum(terms);
}

std::string verdict_of(const Match& match, const Estimate& difference) {
    if (!match.is_judged_alike ||
        match.before.front()->plan.condition != match.after.front()->plan.condition) {
        return "conditions differ";
    }
    if (difference.high < 0) {
        return match.in_bit_ticks ? "better" : "lower rate";
    }
    if (difference.low > 0) {
        return match.in_bit_ticks ? "worse" : "higher rate";
    }
    return difference.low == difference.high ? "the same" : "not significant";
}

Row row_of(const Match& match, const Measure& measure, double confidence, double corrected) {
    const Unit unit = match.in_bit_ticks ? Unit::amount : Unit::share;
    const Estimate before = measure_of(match.before, match, measure, confidence);
    const Estimate after = measure_of(match.after, match, measure, confidence);
    const Estimate difference =
        stats::difference(measure_of(match.after, match, measure, corrected),
                          measure_of(match.before, match, measure, corrected));
    const bool has_change = before.value > 0 && difference.open == 0;
    return {match.variant->label,
            match.name,
            verdict_of(match, difference),
            has_change
                ? Figure{Estimate::exactly(difference.value / before.value), false, Unit::change}
                : Cell(),
            match.in_bit_ticks ? "bit-" + match.variant->tick() + "s" : "rate",
            Figure{before, match.before.front()->is_sampled(), unit},
            Figure{after, match.after.front()->is_sampled(), unit},
            Figure{difference, match.is_sampled(), match.in_bit_ticks ? unit : Unit::change}};
}

Table variants_of(std::span<const Summary> campaigns) {
    Table table{"variants",
                "Variants",
                {{"variant", "variant"},
                 {"database", "", Audience::json},
                 {"command", "program"},
                 {"machine", "machine"},
                 {"duration", campaigns.front().tick() + "s"},
                 {"runs", "runs"},
                 {"warnings", "note"},
                 {"faults", "faults", Audience::page}}};
    for (const Summary& summary : campaigns) {
        table.rows.push_back({summary.label, summary.database, join(summary.command, " "),
                              summary.fact(campaign::key::machine), summary.ticks(), summary.runs,
                              join(warnings_of(summary), "; "),
                              summary.fact(campaign::key::faults)});
    }
    return table;
}

} // namespace

std::vector<Table> compare(std::span<const Summary> campaigns) {
    const Summary& baseline = campaigns.front();
    std::vector<Match> matches;
    double confidence = 0;
    for (const Summary& variant : campaigns) {
        require_comparable(baseline, variant);
        confidence = std::max(confidence, variant.confidence);
        if (&variant != &baseline) {
            std::ranges::move(matches_of(baseline, variant), std::back_inserter(matches));
        }
    }
    std::vector<Measure> measures{{"failures", "All failures", std::nullopt},
                                  {"sdc", "Silent data corruption", Outcome::sdc}};
    if (baseline.observes_flow()) {
        measures = {{"failures", "Changes of the program flow", std::nullopt}};
    }
    const std::size_t count = std::ranges::count_if(matches, &Match::is_sampled) * measures.size();
    const double corrected = stats::confidence_of_each(confidence, std::max<double>(count, 1));
    const bool has_rates = !std::ranges::all_of(matches, &Match::in_bit_ticks);

    std::vector<Table> tables{variants_of(campaigns)};
    for (const Measure& measure : measures) {
        Table& table = tables.emplace_back(
            Table{measure.key,
                  fmt::format("{}, in {} against {}", measure.title,
                              has_rates ? "the unit shown" : "bit-" + baseline.tick() + "s",
                              baseline.label),
                  {{"variant", "variant"},
                   {"target", "target"},
                   {"verdict", "verdict"},
                   {"change", "change"},
                   {"unit", "unit", has_rates ? Audience::terminal : Audience::json},
                   {"baseline", "baseline"},
                   {"value", "this variant"},
                   {"difference", "difference"}}});
        for (const Match& match : matches) {
            table.rows.push_back(row_of(match, measure, confidence, corrected));
        }
    }
    std::vector<std::string>& notes = tables.back().notes;
    if (count > 0) {
        notes.push_back(fmt::format("The intervals of the {} differences hold together with "
                                    "{:.10g}% confidence, as each is "
                                    "at {:.6g}%. A verdict needs one that leaves out 0.",
                                    count, 100 * confidence, 100 * corrected));
    }
    if (std::ranges::count(matches, all_targets, &Match::name) != 0) {
        notes.emplace_back("\"all\" adds up the targets below it.");
    }
    if (has_rates) {
        notes.emplace_back("Only single transient flips have bit-cycles, so other faults are "
                           "compared by their rates. Idle bits and idle time lower a rate and "
                           "prevent no failure.");
    }
    return tables;
}

} // namespace upset::report
