#include "campaign/sampled_plan.hpp"
#include "campaign/sampler.hpp"
#include "common/error.hpp"
#include "common/text.hpp"
#include "fault/episodes.hpp"

#include <fmt/core.h>

#include <bit>

namespace upset::campaign {
namespace {

void check_fit(const FaultModel& model, const std::string& target, const CellGroup& group) {
    if (model.mask && std::bit_width(*model.mask) > group.cell_bits) {
        throw InputError(fmt::format("--mask {:#x} is wider than the {}-bit cells of {}; use a "
                                     "narrower mask, or another --target",
                                     *model.mask, group.cell_bits, target));
    }
    if (model.bits > group.cell_bits) {
        throw InputError(fmt::format("--bits {} is more than the {}-bit cells of {} hold; use "
                                     "fewer bits, or another --target",
                                     model.bits, group.cell_bits, target));
    }
    if (model.bytes > group.cells_per_block) {
        throw InputError(
            group.cells_per_block == 1
                ? fmt::format("--bytes needs blocks of bytes, and {} has none; name a target that "
                              "has, such as l1d",
                              target)
                : fmt::format("--bytes {} is more than a block of {} holds; use at most {}",
                              model.bytes, target, group.cells_per_block));
    }
}

/// The triggers that the user wrote, and one on the sampling clock.
std::vector<fault::Trigger> triggers_of(const FaultModel& model, fault::Clock clock) {
    std::vector<fault::Trigger> triggers{model.at.value_or(fault::Trigger{clock, 0, {}})};
    if (const auto* function = std::get_if<FunctionWindow>(&model.window)) {
        triggers.push_back({fault::Clock::visit, 1, function->name});
        return triggers;
    }
    const auto& [from, to] = std::get<TriggerWindow>(model.window);
    for (const auto& end : {from, to}) {
        if (end) {
            triggers.push_back(*end);
        }
    }
    return triggers;
}

/// Shows the back end one fault of each sort that the model can draw in `group`.
void probe(const Backend& backend, const FaultModel& model, const CellGroup& group) {
    const std::vector<fault::Trigger> triggers = triggers_of(model, backend.clock());
    const fault::Site site = group.site(0);
    for (const fault::Kind kind : model.possible_kinds()) {
        fault::check_duration(model.duration_of(kind));
        backend.check(
            {site, {kind, model.mask.value_or(1)}, triggers.front(), model.duration_of(kind)});
    }
    for (const fault::Trigger& trigger : triggers) {
        backend.check({site, {fault::Kind::flip, 1}, trigger, {}});
    }
}

} // namespace

void check_model(Backend& backend, const FaultModel& model) {
    if (model.exhaustive && (!model.is_single_upset() || model.valid_only || model.class_first)) {
        throw InputError("--exhaustive covers each transient flip of one bit once; give it only "
                         "--target and --window to choose among them");
    }
    if (model.pairs.size() == 1) {
        throw InputError("--pairs needs at least two sites; write it like reg:s1,reg:s2");
    }
    if (model.faults_per_run > max_faults_per_run / model.bytes) {
        throw InputError(fmt::format("a run can have at most {} faults; lower --faults-per-run or "
                                     "--bytes",
                                     max_faults_per_run));
    }
    const std::vector<std::string>& names = model.pairs.empty() ? model.targets : model.pairs;
    bool any_valid_only = false;
    bool any_class_first = false;
    for (const std::string& name : names) {
        if (std::ranges::count(names, name) > 1) {
            throw InputError("the target " + in_quotes(name) + " is named twice; name it once");
        }
        const FaultSpace space = backend.space(name, {false, model.valid_only});
        if (sampled_bits(space) == 0) {
            throw InputError("the target " + in_quotes(name) + " has no bits; name another");
        }
        any_valid_only = any_valid_only || space.valid_only;
        any_class_first = any_class_first || draws_class_first(model, space);
        for (const CellGroup& group : space.groups) {
            check_fit(model, name, group);
            probe(backend, model, group);
        }
    }
    if (model.valid_only && !any_valid_only) {
        throw InputError("--valid-only applies to caches, and no target is one; leave it out, or "
                         "name a cache with --target");
    }
    if (model.class_first && !any_class_first) {
        throw InputError("--class-first needs a target with several register classes; leave it "
                         "out, or use --target reg");
    }
}

} // namespace upset::campaign
