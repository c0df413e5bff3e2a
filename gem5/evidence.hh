// How a forked run ended, in memory that its parent shares, so that it survives a crash.
#pragma once

#include <cstdint>
#include <functional>

namespace gem5::chaos {

/// The same order is in src/backend/gem5/driver/session.py.
enum class Ending : uint64_t { unknown, guestSignal, detector, stalled, wantsInput };

struct Evidence {
    static constexpr uint64_t none = ~uint64_t{0};

    Ending ending = Ending::unknown;
    uint64_t code = 0;          ///< a signal, or a detector's address
    uint64_t injectedAt = none; ///< instructions before the first injection
    uint64_t injectedTick = none;
    uint64_t part = 0;
    uint64_t endedAt = none; ///< instructions before an abnormal end
    uint64_t pc = none;
    uint64_t corrector = none; ///< the address of the first that was reached
    uint64_t correctedAt = none;
};

Evidence& evidence();

/// From now on a crash or a stall of gem5 ends the process quietly, after `noteState`.
void guardProcess(std::function<void()> noteState);

[[noreturn]] void endRun(Ending ending, uint64_t code = 0);

} // namespace gem5::chaos
