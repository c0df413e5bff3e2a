#include "backend/embedded/origin.hpp"

#include "sim/pipeline/pipeline.hpp"

namespace upset::embedded {

using campaign::Part;

Part part_of(const Location& named, const Location& bound, sim::Machine& machine) {
    if (const auto* cell = std::get_if<sim::PipelineCell>(&named)) {
        switch (machine.pipeline()->use_of(*cell)) {
        case sim::CellUse::architectural: return Part::architectural;
        case sim::CellUse::in_flight: return Part::in_flight;
        default: return Part::unused;
        }
    }
    const auto* cell = std::get_if<sim::Cell>(&bound);
    if (cell == nullptr || cell->place.level != sim::Level::l2) {
        return Part::none;
    }
    const sim::TagArray& tags = machine.memory().hierarchy().tags(sim::Level::l2);
    if (!tags.is_valid(tags.entry(cell->place.index))) {
        return Part::unused;
    }
    return tags.was_fetched(cell->place.index) ? Part::instructions : Part::data;
}

campaign::Holding holding_of(const ArmedFault& fault, const Golden& golden, sim::Machine& machine) {
    const Attribution& attribution = golden.attribution();
    if (const auto* cell = std::get_if<sim::Cell>(&fault.location)) {
        return attribution.holder_of(*cell, machine);
    }
    if (const auto* address = std::get_if<VirtualAddress>(&fault.location)) {
        return attribution.holder_of(*address, machine);
    }
    std::optional<sim::Register> index;
    if (const auto* cell = std::get_if<sim::PipelineCell>(&fault.location)) {
        index = machine.pipeline()->register_in(*cell);
    } else if (const auto* named = std::get_if<sim::Register>(&fault.location)) {
        index = *named;
    }
    return index ? attribution.holder_of(*index, fault.effect.mask, machine) : campaign::Holding{};
}

} // namespace upset::embedded
