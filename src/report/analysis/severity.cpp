// Splits SDC into tolerable and egregious, by the user's score.
#include "report/analysis/analysis.hpp"
#include "report/analysis/scope.hpp"

namespace upset::report {
namespace {

using campaign::Severity;

class Severities : public Analysis {
public:
    explicit Severities(std::size_t targets) : tolerable_(targets), egregious_(targets) {}

    void add(const Run& run) override {
        tolerable_[run.target] += run.count_if(run.severity == name_of(Severity::tolerable));
        egregious_[run.target] += run.count_if(run.severity == name_of(Severity::egregious));
        is_scored_ = is_scored_ || !run.severity.empty();
    }

    void finish(Summary& summary) override {
        if (!is_scored_) {
            return;
        }
        Table table{"severity",
                    "Tolerable and egregious SDC",
                    {{"target", "target"},
                     {"tolerable", "tolerable"},
                     {"egregious", "egregious"},
                     {"egregious_share_of_sdc", "egregious share of SDC"}}};
        for (const Scope& scope : target_scopes(summary)) {
            const std::size_t index = scope.members.front().target;
            const TargetSummary& target = summary.targets[index];
            const Count open = target.undecided();
            table.rows.push_back(
                {scope.name, target.cell(target.rate(tolerable_[index], open)),
                 target.cell(target.rate(egregious_[index], open)),
                 scope.share(egregious_[index], target.count(campaign::Outcome::sdc), open)});
        }
        summary.tables.push_back(std::move(table));
    }

private:
    std::vector<Count> tolerable_;
    std::vector<Count> egregious_;
    bool is_scored_ = false;
};

} // namespace

std::unique_ptr<Analysis> analyse_severity(const Inputs& inputs) {
    return inputs.summary.facts_under("rule.").empty()
               ? nullptr
               : std::make_unique<Severities>(inputs.summary.targets.size());
}

} // namespace upset::report
