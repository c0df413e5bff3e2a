#include "campaign/behaviour.hpp"

namespace upset::campaign {

Behaviour behaviour_of(Outcome outcome, bool has_exited, const Timing& timing, double tolerance) {
    const bool is_on_time = timing.deviation <= tolerance;
    // Another exit status at the usual end is a wrong result. At any other time it is an emergency.
    if (outcome == Outcome::crash || outcome == Outcome::assertion ||
        (outcome == Outcome::detected && !(has_exited && is_on_time))) {
        return Behaviour::crash;
    }
    if (timing.stall > tolerance) {
        return Behaviour::freeze;
    }
    return outcome == Outcome::masked && is_on_time ? Behaviour::silent : Behaviour::degradation;
}

} // namespace upset::campaign
