// Finds the moments of the golden run that a window covers.
#pragma once

#include "campaign/backend.hpp"

namespace upset::campaign {

/// What a back end finds out with a fault-free run, in moments of its sampling clock.
struct Landmarks {
    /// When a trigger fires: the run's end or later, if it never does. Never asked of `#*`.
    std::function<std::uint64_t(const fault::Trigger&)> moment_of;
    /// From each entry of a function to its return, with whatever it calls. Some may be empty.
    std::function<std::vector<TimeSpan>(const std::string&)> calls_of;
};

/// Throws InputError if there are none.
std::vector<TimeSpan> spans_of(const Window& window, const GoldenRun& golden, fault::Clock clock,
                               const Landmarks& landmarks);

} // namespace upset::campaign
