// When a fault that lasts or recurs starts and ends. Moments are on the clock of its duration.
#pragma once

#include "fault/fault.hpp"

namespace upset::fault {

/// A moment that never comes. Sums that would pass it stay there.
inline constexpr std::uint64_t never = std::numeric_limits<std::uint64_t>::max();

constexpr std::uint64_t later_by(std::uint64_t moment, std::uint64_t delay) {
    return delay > never - moment ? never : moment + delay;
}

/// The effect applies once at `start`, and holds until just before `end`.
struct Episode {
    std::uint64_t start = never;
    std::uint64_t end = never;
};

constexpr Episode first_episode(Duration duration, std::uint64_t fired) {
    return {fired, later_by(fired, duration.span)};
}

/// Starts `never` if the fault does not recur.
constexpr Episode next_episode(Duration duration, Episode last) {
    return duration.period == 0 ? Episode{}
                                : first_episode(duration, later_by(last.start, duration.period));
}

/// Throws InputError unless each episode ends before the next one starts.
void check_duration(Duration duration);

} // namespace upset::fault
