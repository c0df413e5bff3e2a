#include "campaign/exhaustive_plan.hpp"

#include "campaign/timeline.hpp"

namespace upset::campaign {
namespace {

struct Enumeration {
    std::string target;
    FaultSpace space;
    std::vector<FlipClass> classes;
    std::uint64_t end = 0; ///< the number after that of its last run

    [[nodiscard]] unsigned cell_bits() const { return space.groups.front().cell_bits; }

    [[nodiscard]] fault::Site site(std::uint64_t cell) const {
        auto group = space.groups.begin();
        for (; cell >= group->cells; ++group) {
            cell -= group->cells;
        }
        return group->site(cell);
    }
};

} // namespace

Plan exhaustive_plan(Backend& backend, const FaultModel& model) {
    const std::vector<TimeSpan> spans = backend.spans(model.window);
    const std::string window = to_string(model.window);
    const auto enumerations = std::make_shared<std::vector<Enumeration>>();
    Plan plan;
    for (const std::string& target : model.targets) {
        FlipClasses found = backend.flip_classes(target, spans);
        Enumeration& added = enumerations->emplace_back(
            Enumeration{target, backend.space(target, {}), std::move(found.classes)});
        const std::uint64_t runs = added.classes.size() * added.cell_bits();
        added.end = plan.runs += runs;
        plan.targets.push_back({target, runs, added.space.bits, added.space.bits,
                                Timeline(spans).length(), window.empty() ? "" : "within " + window,
                                found.moments});
    }
    plan.run = [enumerations, clock = backend.clock()](std::uint64_t run) {
        const Enumeration& own =
            *std::ranges::upper_bound(*enumerations, run, {}, &Enumeration::end);
        const std::uint64_t index = run + (own.classes.size() * own.cell_bits()) - own.end;
        const FlipClass& flips = own.classes[index / own.cell_bits()];
        const fault::Effect effect{fault::Kind::flip,
                                   std::uint64_t{1} << (index % own.cell_bits())};
        return PlannedRun{own.target,
                          {{own.site(flips.cell), effect, {clock, flips.moment, {}}, {}}},
                          flips.weight};
    };
    return plan;
}

} // namespace upset::campaign
