#include "backend/embedded/injector.hpp"

namespace upset::embedded {
namespace {

using fault::Clock;

Clock duration_clock(const ArmedFault& fault) {
    return fault.clock == Clock::visit ? Clock::instruction : fault.clock;
}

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

Injector::Injector(sim::Machine& machine, std::span<const Pending> faults) : machine_(machine) {
    states_.reserve(faults.size());
    for (const Pending& pending : faults) {
        const std::size_t index = states_.size();
        State& state = states_.emplace_back(State{pending});
        ++unfinished_;
        needing_timing_ += depends_on_timing(state.fault) ? 1 : 0;
        if (state.fault.clock == Clock::visit) {
            state.awaits_visit = true;
            awaiting_[state.fault.trigger_pc].push_back(index);
        } else {
            state.episode = fault::first_episode(state.fault.duration, state.fault.count);
            enqueue(index, Phase::start, state.episode.start);
            retire_if_done(state);
        }
    }
}

void Injector::enqueue(std::size_t index, Phase phase, std::uint64_t moment) {
    if (moment != fault::never) {
        State& state = states_[index];
        queues_.at(static_cast<std::size_t>(duration_clock(state.fault)))
            .push({moment, phase, index});
        ++state.queued;
    }
}

sim::Deadline Injector::next_event() const {
    sim::Deadline deadline;
    for (std::size_t clock = 0; clock < clocks.size(); ++clock) {
        if (!queues_[clock].empty()) {
            tighten(deadline, clocks[clock], queues_[clock].top().moment);
        }
    }
    return deadline;
}

std::vector<std::uint64_t> Injector::breakpoints() const {
    std::vector<std::uint64_t> addresses;
    addresses.reserve(awaiting_.size());
    for (const auto& [address, faults] : awaiting_) {
        addresses.push_back(address);
    }
    return addresses;
}

void Injector::catch_up() {
    for (std::size_t clock = 0; clock < clocks.size(); ++clock) {
        Queue& queue = queues_[clock];
        while (!queue.empty() && queue.top().moment <= moment_on(clocks[clock], machine_)) {
            const Event event = queue.top();
            queue.pop();
            handle(event);
        }
    }
}

void Injector::handle(const Event& event) {
    State& state = states_[event.fault];
    --state.queued;
    // A further visit starts a fault's episodes afresh, which outdates the event of the old ones.
    if (event.phase == Phase::start && event.moment == state.episode.start && !state.is_active) {
        start(event.fault);
    } else if (event.phase == Phase::end && event.moment == state.episode.end && state.is_active) {
        end(event.fault);
    }
    retire_if_done(state);
}

void Injector::visit() {
    const auto waiting = awaiting_.find(machine_.cpu().pc);
    if (waiting == awaiting_.end()) {
        return;
    }
    std::erase_if(waiting->second, [this](std::size_t index) {
        State& state = states_[index];
        const bool fires_each_time = state.fault.count == fault::Trigger::each_visit;
        if (++state.visits != state.fault.count && !fires_each_time) {
            return false;
        }
        state.awaits_visit = fires_each_time;
        state.episode = fault::first_episode(state.fault.duration, machine_.cpu().retired);
        start(index);
        retire_if_done(state);
        return !fires_each_time;
    });
    if (waiting->second.empty()) {
        awaiting_.erase(waiting);
    }
}

void Injector::start(std::size_t index) {
    State& state = states_[index];
    ArmedFault& fault = state.fault;
    if (const auto* choice = std::get_if<ValidCell>(&fault.location)) {
        const auto cell = choose(*choice, machine_.memory());
        if (!cell) {
            schedule_recurrence(index);
            return;
        }
        fault.location = *cell;
    }
    if (!state.is_active) {
        if (fault.duration.span != 0) {
            state.is_active = true;
            active_[fault.location].push_back(index);
            hold(fault.location);
        }
        if (strike(fault.location, fault.effect.forcing()) && !first_injection_) {
            first_injection_ = InstructionCount(machine_.cpu().retired);
        }
    }
    if (state.is_active) {
        enqueue(index, Phase::end, state.episode.end);
    } else {
        schedule_recurrence(index);
    }
}

void Injector::end(std::size_t index) {
    State& state = states_[index];
    state.is_active = false;
    std::erase(active_[state.fault.location], index);
    hold(state.fault.location);
    if (state.fault.effect.kind == fault::Kind::flip) {
        strike(state.fault.location, state.fault.effect.forcing());
    }
    schedule_recurrence(index);
}

void Injector::schedule_recurrence(std::size_t index) {
    State& state = states_[index];
    const fault::Duration duration = state.fault.duration;
    state.episode = fault::next_episode(duration, state.episode);
    // A sleep can pass any number of episodes at once. Two in a row add nothing to a third.
    const std::uint64_t now = moment_on(duration_clock(state.fault), machine_);
    if (state.episode.start < now) {
        const std::uint64_t pairs = (now - state.episode.start) / duration.period / 2;
        const std::uint64_t skipped = pairs > 1 ? (pairs - 1) * 2 * duration.period : 0;
        state.episode = fault::first_episode(duration, state.episode.start + skipped);
    }
    enqueue(index, Phase::start, state.episode.start);
}

void Injector::retire_if_done(const State& state) {
    if (state.queued == 0 && !state.awaits_visit) {
        --unfinished_;
        needing_timing_ -= depends_on_timing(state.fault) ? 1 : 0;
    }
}

Forcing Injector::held_at(const Location& location) const {
    Forcing held;
    if (const auto faults = active_.find(location); faults != active_.end()) {
        for (const std::size_t index : faults->second) {
            const Forcing added = states_[index].fault.effect.forcing();
            held =
                held.then(added).then(added.keep == Forcing{}.keep ? held.stuck_part() : Forcing{});
        }
    }
    return held;
}

void Injector::hold(const Location& location) {
    const Forcing held = held_at(location);
    if (const auto* index = std::get_if<sim::Register>(&location)) {
        machine_.hold_register(*index, held);
    } else if (const auto* cell = std::get_if<sim::Cell>(&location)) {
        machine_.memory().hold(*cell, held);
    } else if (const auto* address = std::get_if<VirtualAddress>(&location)) {
        machine_.memory().hold(*address, held);
    } else {
        machine_.hold_pc(held);
    }
}

/// A stuck bit stays as it is.
bool Injector::strike(const Location& location, Forcing forcing) {
    forcing = forcing.then(held_at(location).stuck_part());
    if (const auto* address = std::get_if<VirtualAddress>(&location)) {
        return machine_.memory().strike(*address, forcing);
    }
    if (const auto* cell = std::get_if<sim::Cell>(&location)) {
        machine_.memory().strike(*cell, forcing);
        return true;
    }
    const auto* index = std::get_if<sim::Register>(&location);
    std::uint64_t& value =
        index != nullptr ? machine_.cpu().registers.at(*index) : machine_.cpu().pc;
    value = forcing.apply(value);
    return true;
}

} // namespace upset::embedded
