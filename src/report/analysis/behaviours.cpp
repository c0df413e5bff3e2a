// Firmware's runs as crash, freeze, degradation or silent, for each target.
#include "report/analysis/behaviours.hpp"

#include "common/numbers.hpp"

#include <fmt/core.h>

namespace upset::report {
namespace {

using campaign::Behaviour;

Behaviour behaviour_of(const Run& run, double tolerance) {
    return campaign::behaviour_of(run.outcome, run.ending == name_of(campaign::Ending::exit),
                                  {run.deviation, run.stall, {}}, tolerance);
}

class TargetBehaviours : public Analysis {
public:
    TargetBehaviours(std::size_t targets, double tolerance)
        : tolerance_(tolerance), targets_(targets), tasks_(targets) {}

    void add(const Run& run) override {
        if (!run.is_injected() || run.is_undecided()) {
            return;
        }
        targets_[run.target].add(run, tolerance_);
        if (!run.deviating_task.empty() && run.deviation > tolerance_ &&
            behaviour_of(run, tolerance_) == Behaviour::degradation) {
            tasks_[run.target][std::string(run.deviating_task)] += run.count();
        }
    }

    void finish(Summary& summary) override {
        Table table{"behaviour",
                    fmt::format("Behaviour, at a tolerance of {:.6g}%", 100 * tolerance_),
                    {{"target", "target"},
                     {"crash", "", Audience::json},
                     {"freeze", "", Audience::json},
                     {"degradation", "", Audience::json},
                     {"silent", "", Audience::json},
                     {"consistency", "consistency"}}};
        Behaviours::add_ratio_columns(table);
        table.notes = {"Consistency is the share of injections that are not silent. The ratios "
                       "divide those into crashes, freezes and degradations."};
        Table sweep = Behaviours::sweep_table("tolerance_sweep", "target");
        Table tasks{"deviating_tasks",
                    "Degradations by the task that strayed furthest from its golden progress",
                    {{"target", "target"},
                     {"task", "task"},
                     {"runs", "runs"},
                     {"share_of_degradations", "of all degradations"}}};
        tasks.audience = Audience::page;
        for (const Scope& scope : target_scopes(summary)) {
            const std::size_t index = scope.members.front().target;
            const TargetSummary& target = summary.targets[index];
            const Behaviours& own = targets_[index];
            const auto rate_of = [&](const Count& hits) {
                return target.cell(target.rate(hits, target.undecided()));
            };
            const auto& [crash, freeze, degradation, silent] = own.counts;
            table.rows.push_back({scope.name, crash.runs, freeze.runs, degradation.runs,
                                  silent.runs, rate_of(own.misbehaviours())});
            own.add_ratios(table.rows.back(), scope);
            sweep.rows.push_back({scope.name});
            for (const Count& count : own.swept) {
                sweep.rows.back().push_back(rate_of(count));
            }
            for (const auto& [task, count] : tasks_[index]) {
                tasks.rows.push_back(
                    {scope.name, task, count.runs, scope.share(count, degradation)});
            }
        }
        summary.tables.push_back(std::move(table));
        summary.tables.push_back(std::move(sweep));
        summary.tables.push_back(std::move(tasks));
    }

private:
    double tolerance_;
    std::vector<Behaviours> targets_;
    std::vector<std::map<std::string, Count>> tasks_;
};

} // namespace

std::optional<double> tolerance_of(const Inputs& inputs) {
    const Summary& summary = inputs.summary;
    const char* const key = campaign::key::tolerance;
    if (!summary.has(key) || summary.observes_flow()) {
        return std::nullopt;
    }
    return inputs.wishes.tolerance.value_or(
        parse_real(summary.fact(key), summary.database + ": " + key));
}

bool misbehaves(const Run& run, std::optional<double> tolerance) {
    return tolerance ? behaviour_of(run, *tolerance) != Behaviour::silent : run.fails();
}

void Behaviours::add(const Run& run, double tolerance) {
    counts.at(static_cast<std::size_t>(behaviour_of(run, tolerance))) += run.count();
    for (std::size_t index = 0; index < swept.size(); ++index) {
        swept.at(index) += run.count_if(misbehaves(run, swept_tolerances.at(index)));
    }
}

Count Behaviours::misbehaviours() const {
    return counts[0] + counts[1] + counts[2];
}

void Behaviours::add_ratio_columns(Table& table) {
    for (const std::string name : {"crash", "freeze", "degradation"}) {
        table.columns.push_back({name + "_ratio", name + " ratio"});
        table.columns.back().is_brief = true;
    }
}

void Behaviours::add_ratios(Row& row, const Scope& scope) const {
    for (const Count& count : std::span(counts).first(3)) {
        row.push_back(scope.share(count, misbehaviours()));
    }
}

Table Behaviours::sweep_table(const std::string& key, const std::string& subject) {
    Table table{key, "Consistency of each " + subject + " by tolerance", {{subject, subject}}};
    for (const double tolerance : swept_tolerances) {
        const std::string percentage = fmt::format("{:.6g}%", 100 * tolerance);
        table.columns.push_back({percentage, percentage});
        table.columns.back().is_brief = true;
    }
    return table;
}

std::unique_ptr<Analysis> analyse_behaviours(const Inputs& inputs) {
    const std::optional<double> tolerance = tolerance_of(inputs);
    return tolerance ? std::make_unique<TargetBehaviours>(inputs.summary.targets.size(), *tolerance)
                     : nullptr;
}

} // namespace upset::report
