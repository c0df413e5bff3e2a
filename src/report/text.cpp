// The report for a terminal: one function a section.
#include "common/text.hpp"
#include "campaign/steps.hpp"
#include "report/formats.hpp"
#include "report/terminal.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace upset::report {
namespace {

using campaign::Outcome;
using Rows = std::vector<std::vector<std::string>>;

template <class Predicate>
bool any_target(const Summary& summary, Predicate predicate) {
    return std::ranges::any_of(summary.targets, predicate);
}

std::string interval_heading(const Summary& summary) {
    return any_target(summary, &TargetSummary::is_sampled)
               ? fmt::format("{:.10g}% interval", 100 * summary.confidence)
               : "";
}

std::string rate_cell(const std::optional<stats::Estimate>& rate) {
    return rate ? percent(rate->value) : "-";
}

std::string interval_cell(const TargetSummary& target, const std::optional<stats::Estimate>& rate) {
    return rate && target.is_sampled() ? percent(rate->low) + " to " + percent(rate->high) : "";
}

std::string amount_cell(const TargetSummary& target, const std::optional<stats::Estimate>& amount) {
    if (amount && target.is_exhaustive()) {
        return fmt::format("{:.6g}", amount->value);
    }
    return amount
               ? fmt::format("{:.3g} ({:.3g} to {:.3g})", amount->value, amount->low, amount->high)
               : "";
}

/// A count of no SDC is worth showing, for its upper bound.
bool is_shown(const TargetSummary& target, Outcome outcome) {
    return target.counts.at(static_cast<std::size_t>(outcome)) > 0 ||
           (outcome == Outcome::sdc && target.injected > 0) ||
           (outcome == Outcome::masked && target.is_exhaustive());
}

std::string set_up(const Summary& summary) {
    std::string golden = with_commas(summary.instructions) + " instructions, ";
    if (summary.cycles) {
        golden += with_commas(*summary.cycles) + " cycles, ";
    }
    std::string runs = with_commas(summary.runs);
    if (summary.runs < summary.planned) {
        runs += " of " + with_commas(summary.planned);
    }
    if (const auto seed = campaign::find_fact(summary.identity, campaign::key::seed)) {
        runs += ", seed " + *seed;
    }
    const auto machine = campaign::find_fact(summary.identity, campaign::key::machine);
    return table("ll",
                 {{"Program", join(summary.command, " ")},
                  {"Machine", machine.value_or("")},
                  {"Golden run", fmt::format("{}exit status {}", golden, summary.exit_status)},
                  {"Faults", summary.faults},
                  {"Runs", runs},
                  {"Results", summary.database}});
}

std::string incompleteness(const Summary& summary) {
    if (summary.runs >= summary.planned) {
        return {};
    }
    return "INCOMPLETE: the campaign is running, was stopped, or is one shard. Quick runs finish\n"
           "first, so the rates of a campaign that has not ended can be far off.\n";
}

std::string outcome_rates(const Summary& summary) {
    const bool is_weighted = any_target(summary, &TargetSummary::is_exhaustive);
    Rows rows{{"target", "outcome", "runs", is_weighted ? "share of all flips" : "rate",
               interval_heading(summary)}};
    for (const TargetSummary& target : summary.targets) {
        std::string name = target.plan.name;
        for (const campaign::OutcomeInfo& info : campaign::outcomes) {
            const auto index = static_cast<std::size_t>(info.outcome);
            if (is_shown(target, info.outcome)) {
                const auto& rate = target.rates.at(index);
                rows.push_back({std::exchange(name, ""), std::string(info.name),
                                with_commas(target.counts.at(index)), rate_cell(rate),
                                interval_cell(target, rate)});
            }
        }
    }
    return rows.size() > 1 ? table("llrrl", rows) : "";
}

std::string vulnerability(const Summary& summary) {
    const bool has_bits = !any_target(summary, &TargetSummary::is_listed);
    const bool bit_ticks = any_target(summary, &TargetSummary::has_bit_ticks);
    Rows rows{{"target", has_bits ? "bits" : "", "runs", has_bits ? "AVF" : "not masked",
               interval_heading(summary),
               bit_ticks ? fmt::format("failing bit-{}s", summary.tick()) : "",
               any_target(summary, &TargetSummary::has_fit) ? "FIT" : ""}};
    for (const TargetSummary& target : summary.targets) {
        rows.push_back(
            {target.plan.name, has_bits ? with_commas(target.plan.bits) : "",
             with_commas(target.runs), rate_cell(target.avf), interval_cell(target, target.avf),
             amount_cell(target, target.failing_bit_ticks), amount_cell(target, target.fit)});
    }
    return table("lrrrlll", rows);
}

std::string caveats(const Summary& summary) {
    std::map<std::string, std::vector<std::string>> conditional;
    std::string text;
    for (const TargetSummary& target : summary.targets) {
        const campaign::TargetPlan& plan = target.plan;
        if (!plan.condition.empty()) {
            conditional[plan.condition].push_back(plan.name);
        }
        if (plan.sampled_bits < plan.bits) {
            text += fmt::format("{}: the runs hit only the {} bits that the program touches. A "
                                "fault in the rest\nis masked, and the rates are scaled to the "
                                "whole.\n",
                                printable(plan.name), with_commas(plan.sampled_bits));
        }
    }
    for (const auto& [condition, names] : conditional) {
        text += fmt::format("{}: the rates are conditional on a fault that strikes {}.\n",
                            printable(join(names, ", ")), printable(condition));
    }
    if (any_target(summary, &TargetSummary::is_exhaustive)) {
        text +=
            "The rates are exact. A run stands for all flips of one bit between two accesses, and\n"
            "counts by their number; flips that are overwritten or never read need no run.\n";
    }
    if (any_target(summary, &TargetSummary::is_listed)) {
        text += "The rates describe the listed faults only, so they have no interval.\n";
    }
    if (summary.fit_per_mbit && !std::ranges::all_of(summary.targets, &TargetSummary::has_fit)) {
        text += "FIT needs single transient bit flips, drawn over the whole target and run.\n";
    }
    return text;
}

std::string effort(const Summary& summary) {
    const auto in_seconds = [](double seconds) { return fmt::format("{:.3f}", seconds); };
    Rows rows{{"decided by", "runs", "seconds", ""},
              {"", "", in_seconds(summary.golden_seconds), "making the golden run"},
              {"", "", in_seconds(summary.preparation_seconds),
               "watching the faults in a fault-free run"}};
    for (const StepSummary& step : summary.steps) {
        rows.push_back({step.name, with_commas(step.runs), in_seconds(step.seconds),
                        std::string(campaign::step::meaning_of(step.name))});
    }
    return table("lrrl", rows);
}

std::string legend(const Summary& summary) {
    Rows rows{{"golden run", "the run without a fault"}};
    for (const campaign::OutcomeInfo& info : campaign::outcomes) {
        if (any_target(summary,
                       [&](const auto& target) { return is_shown(target, info.outcome); })) {
            rows.push_back({std::string(info.name), std::string(info.meaning)});
        }
    }
    if (!any_target(summary, &TargetSummary::is_listed)) {
        rows.push_back({"AVF", "architectural vulnerability factor: the share that is not masked"});
    }
    if (any_target(summary, &TargetSummary::has_bit_ticks)) {
        rows.push_back({fmt::format("failing bit-{}s", summary.tick()),
                        "AVF x bits x time: compare targets and programs by this"});
    }
    if (any_target(summary, &TargetSummary::has_fit)) {
        rows.push_back({"FIT", fmt::format("failures in 10^9 hours, at a raw {} FIT per Mbit",
                                           *summary.fit_per_mbit)});
    }
    return table("ll", rows);
}

constexpr std::array sections{&set_up,  &incompleteness, &outcome_rates, &vulnerability,
                              &caveats, &effort,         &legend};

} // namespace

std::string as_text(std::span<const Summary> summaries) {
    std::vector<std::string> parts;
    for (const Summary& summary : summaries) {
        for (const auto section : sections) {
            if (std::string part = section(summary); !part.empty()) {
                parts.push_back(std::move(part));
            }
        }
    }
    return join(parts, "\n");
}

} // namespace upset::report
