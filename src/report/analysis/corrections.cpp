// The runs that reached a `--corrected` symbol, and whether the recovery worked.
#include "report/analysis/analysis.hpp"
#include "report/analysis/scope.hpp"

namespace upset::report {
namespace {

class Corrections : public Analysis {
public:
    explicit Corrections(const Inputs& inputs)
        : limit_(detection_limit(inputs)), targets_(inputs.summary.targets.size()) {}

    void add(const Run& run) override {
        if (run.corrector.empty()) {
            return;
        }
        Recoveries& own = targets_[run.target][std::string(run.corrector)];
        own.all += run.count();
        own.masked += run.count_if(run.outcome == campaign::Outcome::masked);
        own.late += run.correction_latency > limit_ ? 1 : 0;
    }

    void finish(Summary& summary) override {
        Table table{"corrections",
                    "Corrected runs",
                    {{"target", "target"},
                     {"mechanism", "mechanism"},
                     {"runs", "runs"},
                     {"rate", "rate"},
                     {"masked", "of those, masked"},
                     {"late", "late"}}};
        for (const Scope& scope : target_scopes(summary)) {
            const std::size_t index = scope.members.front().target;
            const TargetSummary& target = summary.targets[index];
            for (const auto& fact : summary.facts_under(campaign::key::corrector_prefix)) {
                const Recoveries& own = targets_[index][fact.second];
                table.rows.push_back({scope.name, fact.second, own.all.runs,
                                      target.cell(target.rate(own.all, target.undecided())),
                                      scope.share(own.masked, own.all),
                                      limit_ ? Cell(own.late) : Cell()});
            }
        }
        summary.tables.push_back(std::move(table));
    }

private:
    struct Recoveries {
        Count all;
        Count masked;
        std::uint64_t late = 0;
    };

    std::optional<std::uint64_t> limit_;
    std::vector<std::map<std::string, Recoveries>> targets_;
};

} // namespace

std::unique_ptr<Analysis> analyse_corrections(const Inputs& inputs) {
    const Summary& summary = inputs.summary;
    return summary.facts_under(campaign::key::corrector_prefix).empty() || summary.observes_flow()
               ? nullptr
               : std::make_unique<Corrections>(inputs);
}

} // namespace upset::report
