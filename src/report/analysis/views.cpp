// Failures by the part, register, bit, variable, function or ending that they have in common.
#include "report/analysis/names.hpp"
#include "report/analysis/outcomes.hpp"
#include "report/analysis/scope.hpp"
#include "stats/distribution.hpp"

#include <bit>
#include <unordered_map>

namespace upset::report {
namespace {

using campaign::Outcome;

std::string part_of(const Run& run) {
    return std::string(run.part);
}

std::string bit_of(const Run& run) {
    const fault::Fault* const fault = run.only_fault();
    return fault && std::has_single_bit(fault->effect.mask)
               ? std::to_string(std::countr_zero(fault->effect.mask))
               : "";
}

struct View {
    const char* key;
    const char* title;
    const char* heading;
    std::string (*name_of)(const Run&);
    /// Then every run in the group counts, whatever became of it, and rates within it have meaning.
    bool is_by_site;
};

constexpr std::array<View, 6> views{{
    {"parts", "By part of the structure", "part", &part_of, true},
    {"registers", "By register", "register", &register_of, true},
    {"bit_positions", "By bit position", "bit", &bit_of, true},
    {"variables", "By variable", "held by", &variable_of, false},
    {"functions", "By function", "first read in", &function_of, false},
    {"causes", "By cause of the end", "cause", &cause_of, false},
}};

struct Group {
    Outcomes outcomes;
    Count effects;

    Group& operator+=(const Group& more) {
        outcomes += more.outcomes;
        effects += more.effects;
        return *this;
    }
    [[nodiscard]] Group times(double factor) const {
        return {outcomes.times(factor), effects.times(factor)};
    }
};

class Grouping {
public:
    Grouping(const View& view, const Summary& summary)
        : view_(&view), summary_(&summary), groups_(summary.targets.size()),
          delays_(summary.targets.size()) {}

    void add(const Run& run) {
        if (!view_->is_by_site && !run.fails()) {
            return;
        }
        const std::string name = view_->name_of(run);
        if (name.empty()) {
            return;
        }
        Group& group = groups_[run.target][name];
        group.outcomes.add(run);
        group.effects += run.count_if(run.has_effect());
        const auto delay = run.manifestation();
        if (delay && view_->is_by_site) {
            delays_[run.target][name].push_back({static_cast<double>(*delay), run.weight});
        }
    }

    Table table() {
        Table table{view_->key,
                    view_->title,
                    {{"target", "target"},
                     {"name", view_->heading},
                     {"failures", "failures"},
                     {"share_of_failures", "share of failures"},
                     {"outcomes", "outcomes", Audience::page}}};
        table.is_long = view_->name_of != &part_of;
        if (view_->is_by_site) {
            table.columns.back().audience = Audience::json;
            table.columns.insert(table.columns.end(),
                                 {{"runs", "runs", Audience::page},
                                  {"not_masked", summary_->vulnerability_name() + " within"},
                                  {"hardware_vulnerability", "reach the program flow"},
                                  {"manifestation_90", "cycles until 90% show", Audience::page}});
        }
        for (const Scope& scope :
             view_->is_by_site ? target_scopes(*summary_) : scopes_of(*summary_)) {
            add_rows(table, scope);
        }
        return table;
    }

private:
    void add_rows(Table& table, const Scope& scope) {
        const auto totals = scope.totals(groups_);
        std::vector<std::pair<std::string, Group>> groups(totals.begin(), totals.end());
        std::ranges::stable_sort(groups, std::greater(), [](const auto& named) {
            return named.second.outcomes.failures().weight;
        });
        for (const auto& [name, group] : groups) {
            const Count failures = group.outcomes.failures();
            Row& row = table.rows.emplace_back(Row{scope.name, name, failures.runs,
                                                   scope.share(failures, scope.failures(*summary_)),
                                                   group.outcomes.split()});
            if (view_->is_by_site) {
                add_rates(row, scope, name, group);
            }
        }
    }

    void add_rates(Row& row, const Scope& scope, const std::string& name, const Group& group) {
        const std::size_t index = scope.members.front().target;
        const TargetSummary& target = summary_->targets[index];
        const Count decided = group.outcomes.decided();
        const Count& open = group.outcomes.of(Outcome::undecided);
        // Where dead faults have no runs, a group's are not known.
        const bool is_whole =
            !target.is_exhaustive() && target.plan.sampled_bits == target.plan.bits;
        const bool has_layers = knows_effects(*summary_) && !summary_->observes_flow();
        row.emplace_back(decided.runs + open.runs);
        Cell& not_masked = row.emplace_back();
        if (is_whole) {
            not_masked = scope.share(group.outcomes.failures(), decided, open);
        }
        Cell& effects = row.emplace_back();
        if (is_whole && has_layers) {
            effects = scope.share(group.effects, decided, open);
        }
        Cell& delay = row.emplace_back();
        if (auto& delays = delays_[index][name]; !delays.empty()) {
            delay =
                static_cast<std::uint64_t>(stats::Distribution(std::move(delays)).quantile(0.9));
        }
    }

    const View* view_;
    const Summary* summary_;
    std::vector<std::unordered_map<std::string, Group>> groups_;
    std::vector<std::unordered_map<std::string, std::vector<stats::Observation>>> delays_;
};

class Views : public Analysis {
public:
    explicit Views(const Summary& summary) {
        for (const View& view : views) {
            groupings_.emplace_back(view, summary);
        }
    }

    void add(const Run& run) override {
        for (Grouping& grouping : groupings_) {
            if (run.is_injected()) {
                grouping.add(run);
            }
        }
    }

    void finish(Summary& summary) override {
        for (Grouping& grouping : groupings_) {
            summary.tables.push_back(grouping.table());
        }
    }

private:
    std::vector<Grouping> groupings_;
};

} // namespace

std::unique_ptr<Analysis> analyse_views(const Inputs& inputs) {
    return std::make_unique<Views>(inputs.summary);
}

} // namespace upset::report
