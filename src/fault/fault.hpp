// The fault model that every back end shares: a site, an effect, a trigger and a duration.
#pragma once

#include "common/forcing.hpp"

#include <cstdint>
#include <limits>
#include <string>

namespace upset::fault {

/// One cell of a structure, spelled `structure:position`. The back end gives it its meaning.
struct Site {
    std::string structure; ///< `reg`, `pc`, `l1d`, `l1d.tag`, `mem`, `var`, ...
    std::string position;  ///< `s1`, `12.1+40`, `0x1f00`, `table+3`; empty for `pc`
};

enum class Kind : std::uint8_t { flip, stuck0, stuck1 };

struct Effect {
    Kind kind = Kind::flip;
    std::uint64_t mask = 0;

    [[nodiscard]] constexpr Forcing forcing() const {
        switch (kind) {
        case Kind::stuck0: return Forcing::clear(mask);
        case Kind::stuck1: return Forcing::set(mask);
        default: return Forcing::flip(mask);
        }
    }
};

enum class Clock : std::uint8_t {
    instruction, ///< `insn:N`: after N instructions have retired
    cycle,       ///< `cycle:N`: at the first instruction boundary at or after cycle N
    time,        ///< `time:10ms`: guest time, held in nanoseconds
    visit,       ///< `pc:SYMBOL#K`: just before the K-th execution of an instruction, from 1
};

struct Trigger {
    static constexpr std::uint64_t each_visit = 0;

    Clock clock = Clock::instruction;
    std::uint64_t count = 0;
    std::string location; ///< for `visit`: `SYMBOL`, `SYMBOL+OFFSET` or an address
};

/// Counted on the trigger's clock, from the moment at which it fires; after a `visit` trigger,
/// in instructions. While a fault lasts, its effect applies to every value written to the cell.
/// When it ends, a stuck cell keeps its value until the next write, and an inverted one flips back.
struct Duration {
    static constexpr std::uint64_t permanent = std::numeric_limits<std::uint64_t>::max();

    std::uint64_t span = 0;   ///< 0: transient
    std::uint64_t period = 0; ///< if not 0, the fault starts again this long after each start
};

struct Fault {
    Site site;
    Effect effect;
    Trigger trigger;
    Duration duration;
    unsigned cpu = 0;
};

/// Unless the user says otherwise, a flip is transient and a stuck bit permanent.
constexpr std::uint64_t default_span(Kind kind) {
    return kind == Kind::flip ? 0 : Duration::permanent;
}

inline bool operator==(const Site& a, const Site& b) {
    return a.structure == b.structure && a.position == b.position;
}
constexpr bool operator==(Effect a, Effect b) {
    return a.kind == b.kind && a.mask == b.mask;
}
inline bool operator==(const Trigger& a, const Trigger& b) {
    return a.clock == b.clock && a.count == b.count && a.location == b.location;
}
constexpr bool operator==(Duration a, Duration b) {
    return a.span == b.span && a.period == b.period;
}
inline bool operator==(const Fault& a, const Fault& b) {
    return a.site == b.site && a.effect == b.effect && a.trigger == b.trigger &&
           a.duration == b.duration && a.cpu == b.cpu;
}

} // namespace upset::fault
