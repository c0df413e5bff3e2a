#include "report/overview.hpp"

#include "campaign/steps.hpp"
#include "common/text.hpp"
#include "report/terminal.hpp"

#include <fmt/core.h>

namespace upset::report {
namespace {

using campaign::Outcome;
namespace key = campaign::key;

Column number_column(std::string heading) {
    return {"", std::move(heading), Audience::terminal, true};
}

Column interval_column(const Summary& summary) {
    return {"", fmt::format("{:.10g}% interval", 100 * summary.confidence)};
}

std::string value_cell(const std::optional<stats::Estimate>& rate) {
    return rate ? value_to_string({*rate}) : "-";
}

std::string interval_cell(const TargetSummary& target, const std::optional<stats::Estimate>& rate) {
    return rate ? interval_to_string({*rate, target.is_sampled()}) : "";
}

/// A count of no SDC is worth showing, for its upper bound.
bool is_shown(const Summary& summary, const TargetSummary& target, Outcome outcome) {
    const Outcome feared = summary.observes_flow() ? Outcome::corrupt : Outcome::sdc;
    return target.count(outcome).runs > 0 || (outcome == feared && target.injected > 0) ||
           (outcome == Outcome::masked && target.is_exhaustive());
}

Table set_up(const Summary& summary) {
    std::string golden = with_commas(summary.instructions) + " instructions, ";
    if (summary.cycles) {
        golden += with_commas(*summary.cycles) + " cycles, ";
    }
    std::string runs = with_commas(summary.runs);
    if (!summary.is_complete()) {
        runs += " of " + with_commas(summary.planned);
    }
    if (summary.has(key::seed)) {
        runs += ", seed " + summary.fact(key::seed);
    }
    std::string observed = summary.observes_flow() ? "the program flow" : "";
    observed += summary.has(key::observe_timing) ? ", with its timing" : "";
    std::vector<std::string> rules;
    for (const auto& [name, value] : summary.facts_under("rule.")) {
        rules.push_back(fmt::format("{} {}", name, value));
    }
    Table table{"set_up", "", {{}, {}}};
    for (const auto& [name, text] : campaign::Facts{
             {"Program", join(summary.command, " ")},
             {"Machine", summary.fact(key::machine)},
             {"Golden run", fmt::format("{}exit status {}", golden, summary.exit_status)},
             {"Faults", summary.fact(key::faults)},
             {"Observed", observed},
             {"Output rules", join(rules, "; ")},
             {"Lossy modes", join(summary.lossy_modes(), " ")},
             {"Runs", runs},
             {"Results", summary.database}}) {
        if (!text.empty()) {
            table.rows.push_back({name, text});
        }
    }
    if (!summary.is_complete()) {
        table.notes.emplace_back(
            "INCOMPLETE: the campaign is running, was stopped, or is one shard. Quick runs finish "
            "first, so the rates of a campaign that has not ended can be far off.");
    }
    return table;
}

Table outcome_rates(const Summary& summary) {
    const bool is_weighted = summary.any_target(&TargetSummary::is_exhaustive);
    Table table{"outcomes",
                "Outcomes",
                {{"", "target"},
                 {"", "outcome"},
                 number_column("runs"),
                 number_column(is_weighted ? "share of all flips" : "rate"),
                 interval_column(summary)}};
    for (const TargetSummary& target : summary.targets) {
        for (const campaign::OutcomeInfo& info : campaign::outcomes) {
            if (is_shown(summary, target, info.outcome)) {
                const auto& rate = target.rates.at(static_cast<std::size_t>(info.outcome));
                table.rows.push_back({target.plan.name, std::string(info.name),
                                      target.count(info.outcome).runs, value_cell(rate),
                                      interval_cell(target, rate)});
            }
        }
    }
    return table;
}

std::vector<std::string> caveats(const Summary& summary) {
    std::map<std::string, std::vector<std::string>> conditional;
    std::vector<std::string> notes;
    for (const TargetSummary& target : summary.targets) {
        const campaign::TargetPlan& plan = target.plan;
        if (!plan.condition.empty()) {
            conditional[plan.condition].push_back(plan.name);
        }
        if (plan.sampled_bits < plan.bits) {
            notes.push_back(fmt::format("{}: the runs hit only the {} bits that the program "
                                        "touches. A fault in the rest is masked, and the rates are "
                                        "scaled to the whole.",
                                        plan.name, with_commas(plan.sampled_bits)));
        }
    }
    for (const auto& [condition, names] : conditional) {
        notes.push_back(fmt::format("{}: the rates are conditional on a fault that strikes {}.",
                                    join(names, ", "), condition));
    }
    const auto add_if = [&](bool applies, const char* note) {
        if (applies) {
            notes.emplace_back(note);
        }
    };
    add_if(summary.any_target(&TargetSummary::is_exhaustive),
           "The rates are exact. A run stands for all flips of one bit between two accesses, and "
           "counts by their number; flips that are overwritten or never read need no run.");
    add_if(summary.any_target(&TargetSummary::is_listed),
           "The rates describe the listed faults only, so they have no interval.");
    add_if(summary.any_target([](const auto& target) { return target.undecided().runs > 0; }),
           "An undecided run could have had any outcome. A..B gives a figure without and with "
           "those runs, and its interval allows for both.");
    add_if(summary.has(key::early_switch),
           "Under --early-switch an outcome can differ from the machine's. No interval allows for "
           "that.");
    add_if(summary.observes_flow(),
           "A run ended when its program flow changed. Software may have masked some of those "
           "faults, so the AVF is at most this.");
    add_if(summary.fit_per_mbit && !std::ranges::all_of(summary.targets, &TargetSummary::has_fit),
           "FIT needs single transient bit flips, drawn over the whole target and run, and judged "
           "by their output.");
    return notes;
}

std::string bit_ticks_name(const Summary& summary) {
    return fmt::format("{} bit-{}s", summary.observes_flow() ? "corrupting" : "failing",
                       summary.tick());
}

Table vulnerability(const Summary& summary) {
    Table table{"vulnerability",
                "Vulnerability",
                {{"", "target"},
                 {"", "bits"},
                 {"", "runs"},
                 number_column(summary.vulnerability_name()),
                 interval_column(summary),
                 {"", bit_ticks_name(summary)},
                 {"", "FIT"}}};
    for (const TargetSummary& target : summary.targets) {
        table.rows.push_back({target.plan.name, target.is_listed() ? Cell() : target.plan.bits,
                              target.runs, value_cell(target.not_masked),
                              interval_cell(target, target.not_masked),
                              target.cell(target.failing_bit_ticks, Unit::amount),
                              target.cell(target.fit, Unit::amount)});
    }
    table.notes = caveats(summary);
    return table;
}

Table effort(const Summary& summary) {
    const auto in_seconds = [](double seconds) { return fmt::format("{:.3f}", seconds); };
    Table table{"effort",
                "Effort",
                {{"", "decided by"}, {"", "runs"}, number_column("seconds"), {}},
                {{"", {}, in_seconds(summary.golden_seconds), "making the golden run"},
                 {"",
                  {},
                  in_seconds(summary.preparation_seconds),
                  "watching the faults in a fault-free run"}}};
    for (const StepSummary& step : summary.steps) {
        table.rows.push_back({step.name, step.runs, in_seconds(step.seconds),
                              std::string(campaign::step::meaning_of(step.name))});
    }
    return table;
}

Table legend(const Summary& summary) {
    Table table{"words", "Words", {{}, {}}, {{"golden run", "the run without a fault"}}};
    for (const campaign::OutcomeInfo& info : campaign::outcomes) {
        const auto shows = [&](const auto& target) {
            return is_shown(summary, target, info.outcome);
        };
        if (summary.any_target(shows)) {
            const bool is_flow = info.outcome == Outcome::masked && summary.observes_flow();
            table.rows.push_back({std::string(info.name), is_flow ? "never changed the program flow"
                                                                  : std::string(info.meaning)});
        }
    }
    const std::string share = summary.vulnerability_name();
    if (share == "AVF") {
        table.rows.push_back(
            {share, "architectural vulnerability factor: the share that is not masked"});
    }
    if (summary.any_target(&TargetSummary::has_bit_ticks)) {
        table.rows.push_back({bit_ticks_name(summary),
                              share + " x bits x time: compare targets and programs by this"});
    }
    if (summary.any_target(&TargetSummary::has_fit)) {
        table.rows.push_back({"FIT", fmt::format("failures in 10^9 hours, at a raw {} FIT per Mbit",
                                                 *summary.fit_per_mbit)});
    }
    return table;
}

} // namespace

std::vector<Table> sections_of(const Summary& summary) {
    std::vector<Table> tables{set_up(summary), outcome_rates(summary), vulnerability(summary)};
    tables.insert(tables.end(), summary.tables.begin(), summary.tables.end());
    tables.push_back(effort(summary));
    tables.push_back(legend(summary));
    std::erase_if(tables, [](const Table& table) { return table.rows.empty(); });
    return tables;
}

std::vector<std::string> warnings_of(const Summary& summary) {
    std::vector<std::string> warnings;
    if (!summary.is_complete()) {
        warnings.emplace_back("INCOMPLETE");
    }
    if (const std::vector<std::string> modes = summary.lossy_modes(); !modes.empty()) {
        warnings.push_back("lossy: " + join(modes, " "));
    }
    for (const TargetSummary& target : summary.targets) {
        const std::string warning = "only faults " + target.plan.condition;
        if (!target.plan.condition.empty() && std::ranges::count(warnings, warning) == 0) {
            warnings.push_back(warning);
        }
    }
    return warnings;
}

} // namespace upset::report
