#include "backend/embedded/injector.hpp"

#include "sim/pipeline/pipeline.hpp"

namespace upset::embedded {
namespace {

using fault::Clock;

bool depends_on_timing(const ArmedFault& fault) {
    return fault.clock == Clock::cycle || is_cell(fault.location);
}

} // namespace

std::uint64_t moment_on(Clock clock, sim::Machine& machine) {
    switch (clock) {
    case Clock::cycle: return machine.cycles().value;
    case Clock::time: return machine.cpu().guest_time();
    default: return machine.cpu().retired;
    }
}

void tighten(sim::Deadline& deadline, Clock clock, std::uint64_t moment) {
    switch (clock) {
    case Clock::cycle: deadline.cycle = std::min(deadline.cycle, Cycle(moment)); break;
    case Clock::time: deadline.guest_time = std::min(deadline.guest_time, moment); break;
    default: deadline.instruction = std::min(deadline.instruction, InstructionCount(moment)); break;
    }
}

Injector::Injector(sim::Machine& machine, std::span<const Pending> faults)
    : machine_(machine), agenda_([&machine](Clock clock) { return moment_on(clock, machine); }) {
    faults_.reserve(faults.size());
    for (const Pending& pending : faults) {
        faults_.push_back({pending.fault});
        Active* active = &faults_.back();
        const ArmedFault* fault = &active->fault;
        fault::Agenda::Entry entry{fault->clock,
                                   fault->count,
                                   fault->trigger_pc,
                                   fault->duration,
                                   [this, active] { start(*active); },
                                   [this, active] { end(*active); }};
        if (fault->clock == Clock::visit) {
            entry.count -= entry.count == fault::Trigger::each_visit ? 0 : pending.visits;
            awaited_.insert(fault->trigger_pc);
        }
        if (machine.pipeline() != nullptr || depends_on_timing(*fault)) {
            ++needing_timing_;
            entry.finish = [this] { --needing_timing_; };
        }
        agenda_.add(std::move(entry));
    }
}

sim::Deadline Injector::next_event() const {
    return {InstructionCount(agenda_.next(Clock::instruction)), Cycle(agenda_.next(Clock::cycle)),
            agenda_.next(Clock::time)};
}

bool Injector::visit() {
    const std::uint64_t pc = machine_.cpu().pc;
    agenda_.visit(pc);
    return !agenda_.awaits(pc) && awaited_.erase(pc) != 0;
}

/// All bytes of a fault go to the object that its first found, even if that byte lay in a pointer
/// on the way.
std::optional<Location> Injector::bind(const Location& location) {
    const auto* byte = std::get_if<IndirectByte>(&location);
    if (byte == nullptr) {
        return bind_now(location, machine_);
    }
    if (byte->object != last_indirect_.object || byte->offset <= last_indirect_.offset) {
        last_binding_ = bind_now(location, machine_);
    } else if (last_binding_) {
        last_binding_ =
            std::get<VirtualAddress>(*last_binding_) + (byte->offset - last_indirect_.offset);
    }
    last_indirect_ = *byte;
    return last_binding_;
}

/// A choice among the valid blocks is made once, at the first episode that finds any. An
/// expression is followed anew in each. An address is held even while nothing is mapped there.
void Injector::start(Active& active) {
    ArmedFault& fault = active.fault;
    const bool is_choice = std::holds_alternative<ValidCell>(fault.location);
    active.bound = bind(fault.location);
    if (!active.bound && (is_choice || std::holds_alternative<IndirectByte>(fault.location))) {
        return;
    }
    const Location location = active.bound.value_or(fault.location);
    active.bound = location;
    if (is_choice) {
        fault.location = location;
    }
    const sim::Position now = machine_.position();
    if (fault.duration.span != 0) {
        holds_.add(cell_of(location), &fault, fault.effect.forcing());
        hold(location);
    }
    if (strike(location, fault.effect.forcing()) && !first_injection_) {
        first_injection_ = now;
    }
}

void Injector::end(const Active& active) {
    if (!active.bound) {
        return;
    }
    holds_.release(cell_of(*active.bound), &active.fault);
    hold(*active.bound);
    if (active.fault.effect.kind == fault::Kind::flip) {
        strike(*active.bound, active.fault.effect.forcing());
    }
}

std::uint64_t Injector::cell_of(const Location& location) {
    return cells_.try_emplace(location, cells_.size()).first->second;
}

void Injector::hold(const Location& location) {
    const Forcing held = holds_.at(cell_of(location));
    if (const auto* index = std::get_if<sim::Register>(&location)) {
        machine_.hold_register(*index, held);
    } else if (const auto* cell = std::get_if<sim::Cell>(&location)) {
        machine_.hold(*cell, held);
    } else if (const auto* csr = std::get_if<sim::board::Csr>(&location)) {
        machine_.hold(*csr, held);
    } else if (const auto* in_pipeline = std::get_if<sim::PipelineCell>(&location)) {
        machine_.pipeline()->hold(*in_pipeline, held);
    } else if (const auto* address = std::get_if<VirtualAddress>(&location)) {
        machine_.hold(*address, held);
    } else {
        machine_.hold_pc(held);
    }
}

/// A stuck bit stays as it is.
bool Injector::strike(const Location& location, Forcing forcing) {
    forcing = forcing.then(holds_.at(cell_of(location)).stuck_part());
    if (const auto* address = std::get_if<VirtualAddress>(&location)) {
        return machine_.strike(*address, forcing);
    }
    if (const auto* cell = std::get_if<sim::Cell>(&location)) {
        machine_.strike(*cell, forcing);
    } else if (const auto* csr = std::get_if<sim::board::Csr>(&location)) {
        machine_.strike(*csr, forcing);
    } else if (const auto* in_pipeline = std::get_if<sim::PipelineCell>(&location)) {
        machine_.pipeline()->strike(*in_pipeline, forcing);
    } else if (const auto* index = std::get_if<sim::Register>(&location)) {
        machine_.strike_register(*index, forcing);
    } else {
        machine_.strike_pc(forcing);
    }
    return true;
}

} // namespace upset::embedded
