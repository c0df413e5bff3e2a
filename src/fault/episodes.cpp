#include "fault/episodes.hpp"

#include "common/error.hpp"

namespace upset::fault {

void check_duration(Duration duration) {
    if (duration.period == 0) {
        return;
    }
    if (duration.period == Duration::permanent) {
        throw InputError("a period cannot be permanent; leave it out for a fault that comes once");
    }
    if (duration.span == Duration::permanent) {
        throw InputError("a permanent fault cannot recur; give it a duration (for= or --duration) "
                         "that is shorter than its period");
    }
    if (duration.span >= duration.period) {
        throw InputError("a fault that lasts " + std::to_string(duration.span) +
                         " cannot recur every " + std::to_string(duration.period) +
                         "; make the period longer than the duration");
    }
}

} // namespace upset::fault
