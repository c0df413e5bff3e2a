#include "fault/agenda.hpp"

#include <algorithm>

namespace upset::fault {

std::set<Agenda::Event>& Agenda::queue_of(const State& state) {
    const Clock clock = state.clock == Clock::visit ? Clock::instruction : state.clock;
    return queues_.at(static_cast<std::size_t>(clock));
}

void Agenda::add(Entry entry) {
    const std::uint64_t id = added_++;
    State& state = states_.emplace(id, State{std::move(entry)}).first->second;
    if (state.clock == Clock::visit) {
        places_[state.pc].waiting.emplace(state.count, id);
    } else {
        state.episode = first_episode(state.duration, state.count);
        queue_of(state).emplace(state.count, Phase::start, id);
    }
}

std::uint64_t Agenda::next(Clock clock) const {
    const std::set<Event>& queue = queues_.at(static_cast<std::size_t>(clock));
    return queue.empty() ? never : std::get<0>(*queue.begin());
}

bool Agenda::awaits(std::uint64_t pc) const {
    const auto place = places_.find(pc);
    return place != places_.end() && !place->second.waiting.empty();
}

void Agenda::catch_up() {
    for (const Clock clock : {Clock::instruction, Clock::cycle, Clock::time}) {
        std::set<Event>& queue = queues_.at(static_cast<std::size_t>(clock));
        while (!queue.empty() && next(clock) <= now_(clock)) {
            const auto [moment, phase, id] = queue.extract(queue.begin()).value();
            if (phase == Phase::start) {
                start(id);
            } else {
                State& state = states_.at(id);
                state.is_active = false;
                state.end();
                recur(id);
            }
        }
    }
}

void Agenda::visit(std::uint64_t pc) {
    Place& place = places_[pc];
    std::set<std::uint64_t> due;
    for (const std::uint64_t count : {Trigger::each_visit, ++place.visits}) {
        const auto [first, last] = place.waiting.equal_range(count);
        for (auto entry = first; entry != last; ++entry) {
            due.insert(entry->second);
        }
    }
    place.waiting.erase(place.visits);
    for (const std::uint64_t id : due) {
        restart(id);
    }
}

/// A further visit starts a fault's episodes afresh.
void Agenda::restart(std::uint64_t id) {
    State& state = states_.at(id);
    queue_of(state).erase({state.episode.start, Phase::start, id});
    queue_of(state).erase({state.episode.end, Phase::end, id});
    state.episode = first_episode(state.duration, now_(Clock::instruction));
    start(id);
}

void Agenda::start(std::uint64_t id) {
    State& state = states_.at(id);
    if (!state.is_active) {
        state.is_active = state.duration.span != 0;
        state.start();
    }
    if (state.is_active && state.episode.end != never) {
        queue_of(state).emplace(state.episode.end, Phase::end, id);
    } else {
        recur(id);
    }
}

void Agenda::recur(std::uint64_t id) {
    State& state = states_.at(id);
    state.episode = next_episode(state.duration, state.episode);
    if (state.episode.start != never) {
        // A sleep can pass any number of episodes at once. Two in a row add nothing to a third.
        const std::uint64_t now =
            now_(state.clock == Clock::visit ? Clock::instruction : state.clock);
        const std::uint64_t period = state.duration.period;
        const std::uint64_t pairs = (now - std::min(now, state.episode.start)) / period / 2;
        const std::uint64_t skipped = pairs > 1 ? (pairs - 1) * 2 * period : 0;
        state.episode = first_episode(state.duration, state.episode.start + skipped);
        queue_of(state).emplace(state.episode.start, Phase::start, id);
    } else if (state.clock != Clock::visit || state.count != Trigger::each_visit) {
        if (state.finish) {
            state.finish();
        }
        states_.erase(id);
    }
}

} // namespace upset::fault
