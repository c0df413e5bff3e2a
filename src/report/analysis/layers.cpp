// Splits the AVF into the hardware's vulnerability and what software masks, as GeFIN does.
#include "report/analysis/analysis.hpp"
#include "report/analysis/scope.hpp"

namespace upset::report {
namespace {

class Layers : public Analysis {
public:
    explicit Layers(const Inputs& inputs) : targets_(inputs.summary.targets.size()) {}

    void add(const Run& run) override {
        Effects& own = targets_[run.target];
        own.masked += run.count_if(run.has_effect() && run.outcome == campaign::Outcome::masked);
        own.is_followed = own.is_followed || run.epochs.first_effect;
    }

    void finish(Summary& summary) override {
        Table table{"layers",
                    "Hardware and software",
                    {{"target", "target"},
                     {"runs_with_effect", "", Audience::json},
                     {"hardware_vulnerability", "reach the program flow"},
                     {"software_masking", "of those, masked by software"}}};
        for (const Scope& scope : target_scopes(summary)) {
            const std::size_t index = scope.members.front().target;
            const TargetSummary& target = summary.targets[index];
            const Effects& own = targets_[index];
            if (!own.is_followed && target.failures().runs > 0 && !summary.observes_flow()) {
                continue;
            }
            // A limit cuts a run off only before its first effect.
            const Count effects = own.masked + target.failures();
            table.rows.push_back(
                {scope.name, effects.runs, target.cell(target.rate(effects, target.undecided())),
                 summary.observes_flow() ? Cell()
                                         : scope.share(own.masked, effects, target.undecided())});
        }
        if (summary.observes_flow()) {
            table.audience = Audience::json;
            table.title.clear();
        }
        summary.tables.push_back(std::move(table));
    }

private:
    struct Effects {
        Count masked;
        bool is_followed = false;
    };

    std::vector<Effects> targets_;
};

} // namespace

std::unique_ptr<Analysis> analyse_layers(const Inputs& inputs) {
    return knows_effects(inputs.summary) ? std::make_unique<Layers>(inputs) : nullptr;
}

} // namespace upset::report
