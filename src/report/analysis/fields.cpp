// Faults in the program's data by the field that they hit, and which fields to triplicate first.
#include "report/analysis/behaviours.hpp"
#include "report/analysis/outcomes.hpp"
#include "report/analysis/position.hpp"

#include <fmt/core.h>

namespace upset::report {
namespace {

/// Without its byte, and with all elements of an array as one: `tasks[].stack` of
/// `tasks[2].stack+1`.
std::string field_of(const fault::Site& site) {
    std::string field(position_of(site).block);
    for (std::size_t start = 0; (start = field.find('[', start)) != std::string::npos;) {
        const std::size_t end = field.find_first_not_of("0123456789", ++start);
        if (end != std::string::npos && field[end] == ']') {
            field.erase(start, end - start);
        }
    }
    return field;
}

struct Half {
    Count runs;
    Count harmful;
};

struct Field {
    Outcomes outcomes;
    Behaviours behaviours;
    Count harmful; ///< misbehaviours of firmware, or else failures
    Count undecided;
    Half chosen;
    Half measured;
};

using Fields = std::map<std::string, Field>;

class FieldAnalysis : public Analysis {
public:
    explicit FieldAnalysis(const Inputs& inputs)
        : tolerance_(tolerance_of(inputs)), shows_all_(inputs.wishes.details),
          targets_(inputs.summary.targets.size()) {}

    void add(const Run& run) override {
        const fault::Fault* fault = run.only_fault();
        if (fault == nullptr || fault->site.structure != "var" || !run.is_injected()) {
            return;
        }
        Field& field = targets_[run.target][field_of(fault->site)];
        if (run.is_undecided()) {
            field.undecided += run.count();
            return;
        }
        const Count harm = run.count_if(misbehaves(run, tolerance_));
        field.outcomes.add(run);
        field.harmful += harm;
        if (tolerance_) {
            field.behaviours.add(run, *tolerance_);
        }
        Half& half = run.is_for_choosing ? field.chosen : field.measured;
        half.runs += run.count();
        half.harmful += harm;
    }

    void finish(Summary& summary) override {
        Table table{"fields",
                    "By field",
                    {{"target", "target"}, {"field", "field"}, {"runs", "runs"}, rate_column()}};
        if (tolerance_) {
            Behaviours::add_ratio_columns(table);
        } else {
            table.columns.push_back({"outcomes", "of those"});
        }
        table.is_long = !shows_all_;
        Table sweep = Behaviours::sweep_table("field_tolerance_sweep", "field");
        sweep.notes = {"The consistency of the other fields is the same at each tolerance."};
        for (const Scope& scope : target_scopes(summary)) {
            add_rows(table, sweep, scope, summary.targets[scope.members.front().target]);
        }
        if (std::ranges::all_of(targets_, [](const Fields& own) { return own.size() <= 1; })) {
            table.audience = sweep.audience = Audience::json; // the targets' rows say it all
        }
        summary.tables.push_back(std::move(table));
        summary.tables.push_back(std::move(sweep));
        summary.tables.push_back(order_of_protection(summary));
    }

private:
    struct Candidate {
        std::string name;
        const Field* field;
        double bits_of_a_run;
        double least_rate;
    };

    [[nodiscard]] Column rate_column() const {
        return tolerance_ ? Column{"consistency", "consistency"}
                          : Column{"not_masked", "not masked"};
    }

    void add_rows(Table& table, Table& sweep, const Scope& scope,
                  const TargetSummary& target) const {
        std::vector<const Fields::value_type*> order;
        for (const auto& entry : targets_[scope.members.front().target]) {
            order.push_back(&entry);
        }
        std::ranges::stable_sort(order, std::greater(), [&](const Fields::value_type* entry) {
            const double all = std::max(entry->second.outcomes.decided().weight, 1.0);
            return entry->second.harmful.weight / (target.is_exhaustive() ? 1 : all);
        });
        for (const Fields::value_type* entry : order) {
            const Field& field = entry->second;
            const Count decided = field.outcomes.decided();
            // An exhaustive campaign has no runs for the dead faults, which a field's rate needs.
            const auto rate_of = [&](const Count& hits) {
                return target.is_exhaustive() ? Cell()
                                              : scope.share(hits, decided, field.undecided);
            };
            Row& row = table.rows.emplace_back(Row{scope.name, entry->first,
                                                   (decided + field.undecided).runs,
                                                   rate_of(field.harmful)});
            if (tolerance_) {
                field.behaviours.add_ratios(row, scope);
            } else {
                row.push_back(field.outcomes.split());
            }
            if (field.behaviours.depends_on_tolerance() && !target.is_exhaustive()) {
                std::ranges::transform(field.behaviours.swept,
                                       std::back_inserter(sweep.rows.emplace_back(1, entry->first)),
                                       rate_of);
            }
        }
    }

    /// Triplicating costs by the bit, so the order is that of the rates. Each goes by its lower
    /// bound, or one lucky run would lead. A field in several targets counts in the first.
    [[nodiscard]] std::vector<Candidate> candidates(const Summary& summary) const {
        std::vector<Candidate> all;
        for (std::size_t index = 0; index < targets_.size(); ++index) {
            const TargetSummary& target = summary.targets[index];
            for (const auto& [name, field] : targets_[index]) {
                if (target.is_sampled() && std::ranges::count(all, name, &Candidate::name) == 0) {
                    const auto& [runs, harmful] = field.chosen;
                    all.push_back(
                        {name, &field, static_cast<double>(target.plan.bits) / target.runs,
                         harmful.runs == 0
                             ? 0
                             : stats::wilson(harmful.runs, runs.runs, summary.confidence).low});
                }
            }
        }
        std::ranges::stable_sort(all, std::greater(), &Candidate::least_rate);
        return all;
    }

    [[nodiscard]] Table order_of_protection(const Summary& summary) const {
        constexpr std::size_t rows_in_brief = 12;
        const std::string harm = tolerance_ ? "misbehaviour" : "failures";
        Table table{"triplicate",
                    "Fields to triplicate first",
                    {{"rank", "rank"},
                     {"field", "field"},
                     rate_column(),
                     {"cumulative_bits", "bits so far"},
                     {"cumulative_harm", harm + " so far"}}};
        table.columns[3].is_brief = true;
        const std::vector<Candidate> ranked = candidates(summary);
        const Scope scope{"", {}, true, summary.confidence};
        const auto add_to = [](Half& sum, const Candidate& candidate) {
            sum.runs += candidate.field->measured.runs.times(candidate.bits_of_a_run);
            sum.harmful += candidate.field->measured.harmful.times(candidate.bits_of_a_run);
        };
        Half total;
        for (const Candidate& candidate : ranked) {
            add_to(total, candidate);
        }
        Half so_far;
        for (const Candidate& candidate : ranked) {
            if (candidate.least_rate == 0 || ranked.size() == 1 ||
                (!shows_all_ && table.rows.size() == rows_in_brief)) {
                break;
            }
            add_to(so_far, candidate);
            const Half& own = candidate.field->measured;
            table.rows.push_back({std::uint64_t{table.rows.size() + 1}, candidate.name,
                                  scope.share(own.harmful, own.runs),
                                  scope.share(so_far.runs, total.runs),
                                  scope.share(so_far.harmful, total.harmful)});
        }
        table.notes = {fmt::format(
            "Fields are ranked on half of the runs, and measured on the other half. The shares are "
            "of all targets' fields, with one object of each kind.{}",
            shows_all_ ? "" : " --details lists every field.")};
        return table;
    }

    std::optional<double> tolerance_;
    bool shows_all_;
    std::vector<Fields> targets_;
};

} // namespace

std::unique_ptr<Analysis> analyse_fields(const Inputs& inputs) {
    const bool has_variables = inputs.summary.any_target(
        [](const TargetSummary& target) { return structure_of(target.plan.name) == "var"; });
    return has_variables || inputs.summary.has(campaign::key::tolerance)
               ? std::make_unique<FieldAnalysis>(inputs)
               : nullptr;
}

} // namespace upset::report
