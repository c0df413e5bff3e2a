#include "campaign/sampled_plan.hpp"

#include "campaign/sampler.hpp"
#include "common/error.hpp"
#include "common/text.hpp"
#include "fault/syntax.hpp"

#include <fmt/core.h>

namespace upset::campaign {
namespace {

FaultSpace space_of(Backend& backend, const FaultModel& model, const std::string& target) {
    FaultSpace space =
        backend.space(target, {model.touched_only && model.has_one_fault(), model.valid_only});
    // If the golden run touches none of it, only the whole is left to sample.
    return sampled_bits(space) > 0 ? space : backend.space(target, {false, model.valid_only});
}

std::vector<Stratum> strata_of(Backend& backend, const FaultModel& model) {
    std::vector<Stratum> strata;
    strata.reserve(model.targets.size());
    for (const std::string& target : model.targets) {
        strata.push_back({target, {space_of(backend, model, target)}});
    }
    for (auto first = model.pairs.begin(); first != model.pairs.end(); ++first) {
        for (auto second = first + 1; second != model.pairs.end(); ++second) {
            strata.push_back(
                {*first + "&" + *second,
                 {space_of(backend, model, *first), space_of(backend, model, *second)}});
        }
    }
    return strata;
}

Timeline timeline_of(Backend& backend, const FaultModel& model) {
    if (model.at) {
        return {};
    }
    Timeline timeline(backend.spans(model.window));
    if (timeline.length() == 0) {
        throw InputError("the window " + in_quotes(to_string(model.window)) +
                         " covers no moment of the golden run; widen it");
    }
    const double cells = static_cast<double>(timeline.length()) * static_cast<double>(model.bytes);
    if (model.probability.value_or(0) * cells > max_faults_per_run) {
        throw InputError(fmt::format("--probability {} gives about {:.0f} faults a run, and the "
                                     "limit is {}; use less than {:.3g}, or a shorter --window",
                                     *model.probability, *model.probability * cells,
                                     max_faults_per_run, max_faults_per_run / cells));
    }
    return timeline;
}

TargetPlan describe(const Stratum& stratum, const FaultModel& model, std::uint64_t window_length) {
    TargetPlan target;
    target.name = stratum.name;
    bool valid_only = false;
    bool class_first = false;
    std::string existence;
    for (const FaultSpace& space : stratum.spaces) {
        target.bits += space.bits;
        target.sampled_bits += space.touched_only ? sampled_bits(space) : space.bits;
        valid_only = valid_only || space.valid_only;
        existence = space.condition.empty() ? existence : space.condition;
        class_first = class_first || draws_class_first(model, space);
    }
    if (model.is_single_upset() && !valid_only && !class_first && existence.empty()) {
        target.exposure = window_length;
    }

    std::vector<std::string> conditions;
    if (!existence.empty()) {
        conditions.push_back(existence);
    }
    if (valid_only) {
        conditions.emplace_back("in a valid block");
    }
    if (class_first) {
        conditions.emplace_back("in each register class equally often");
    }
    if (const std::string window = to_string(model.window); !window.empty()) {
        conditions.push_back("within " + window);
    }
    if (model.at) {
        conditions.push_back("at " + fault::to_string(*model.at));
    }
    if (model.probability) {
        conditions.emplace_back("at least once in the run");
    }
    target.condition = join(conditions, ", ");
    return target;
}

} // namespace

Plan sampled_plan(Backend& backend, const FaultModel& model, std::uint64_t runs_per_target) {
    Timeline timeline = timeline_of(backend, model);
    std::vector<Stratum> strata = strata_of(backend, model);
    Plan plan;
    for (const Stratum& stratum : strata) {
        plan.targets.push_back(describe(stratum, model, timeline.length()));
        plan.targets.back().planned = runs_per_target;
    }
    plan.round = strata.size();
    plan.runs = runs_per_target * plan.round;
    plan.run = [sampler = Sampler(model, backend.clock(), std::move(timeline)),
                all = std::move(strata)](std::uint64_t run) {
        const Stratum& stratum = all[run % all.size()];
        return PlannedRun{stratum.name, sampler.draw(stratum, run / all.size())};
    };
    return plan;
}

} // namespace upset::campaign
