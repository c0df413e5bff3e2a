#include "campaign/sampler.hpp"

#include "fault/episodes.hpp"

namespace upset::campaign {

std::uint64_t sampled_bits(const FaultSpace& space) {
    std::uint64_t bits = 0;
    for (const CellGroup& group : space.groups) {
        bits += group.cells * group.cell_bits;
    }
    return bits;
}

bool draws_class_first(const FaultModel& model, const FaultSpace& space) {
    // The groups of a touched part are address ranges, not classes.
    return model.class_first && space.groups.size() > 1 && !space.touched_only;
}

Sampler::Sampler(FaultModel model, fault::Clock clock, Timeline timeline)
    : model_(std::move(model)), clock_(clock), timeline_(std::move(timeline)),
      gaps_(model_.probability.value_or(0)) {}

FaultList Sampler::draw(const Stratum& stratum, std::uint64_t index) const {
    fault::Random random(model_.seed, stratum.name, index);
    FaultList faults;
    if (model_.probability) {
        for (std::uint64_t tick = gaps_.draw(random); tick < timeline_.length();
             tick = fault::later_by(tick + 1, gaps_.draw(random))) {
            strike(random, stratum.spaces.front(), trigger_at(tick), faults);
        }
        return faults;
    }
    for (const FaultSpace& space : stratum.spaces) {
        for (std::uint64_t i = 0; i < model_.faults_per_run; ++i) {
            strike(random, space,
                   model_.at ? *model_.at : trigger_at(random.below(timeline_.length())), faults);
        }
    }
    if (faults.size() > 1) {
        std::ranges::stable_sort(faults, {}, [](const auto& fault) { return fault.trigger.count; });
    }
    return faults;
}

fault::Trigger Sampler::trigger_at(std::uint64_t tick) const {
    return {clock_, timeline_.moment(tick), {}};
}

const CellGroup& Sampler::draw_group(fault::Random& random, const FaultSpace& space) const {
    if (draws_class_first(model_, space)) {
        return space.groups[random.below(space.groups.size())];
    }
    std::uint64_t bit = random.below(sampled_bits(space));
    auto group = space.groups.begin();
    for (; bit >= group->cells * group->cell_bits; ++group) {
        bit -= group->cells * group->cell_bits;
    }
    return *group;
}

void Sampler::strike(fault::Random& random, const FaultSpace& space, const fault::Trigger& trigger,
                     FaultList& faults) const {
    const CellGroup& group = draw_group(random, space);
    const auto hit = [&](std::uint64_t cell) {
        const std::uint64_t mask =
            model_.mask ? *model_.mask : fault::draw_mask(random, group.cell_bits, model_.bits);
        const fault::Kind kind = fault::draw_kind(random, model_.kinds);
        faults.push_back({group.site(cell), {kind, mask}, trigger, model_.duration_of(kind)});
    };
    if (model_.bytes == 1) {
        hit(random.below(group.cells));
        return;
    }
    const std::uint64_t block = random.below(group.cells / group.cells_per_block);
    for (const auto offset : fault::draw_distinct(random, group.cells_per_block, model_.bytes)) {
        hit((block * group.cells_per_block) + offset);
    }
}

} // namespace upset::campaign
