// How a process ended.
#pragma once

#include <cstdint>

namespace upset::sim {

struct Termination {
    enum class Cause : std::uint8_t { exit, signal, output_limit, blocked_forever, watchdog };

    Cause cause = Cause::exit;
    int code = 0; ///< the exit status or the signal

    bool operator==(const Termination&) const = default;
};

} // namespace upset::sim
