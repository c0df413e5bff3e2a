#include "sim/platform/waiting.hpp"

#include <utility>

namespace upset::sim::os {

Result load_timeout(const Call& call, std::uint64_t address) {
    constexpr auto second = static_cast<Result>(nanoseconds_per_second);
    constexpr auto longest = static_cast<Result>(forever);
    TimeSpec time;
    if (address == 0) {
        return longest;
    }
    if (!call.load(address, time)) {
        return -EFAULT;
    }
    if (time.seconds < 0 || time.nanoseconds < 0 || time.nanoseconds >= second) {
        return -EINVAL;
    }
    return time.seconds >= longest / second ? longest : (time.seconds * second) + time.nanoseconds;
}

void sleep(Call& call, Duration duration) {
    if (duration >= forever - std::min(forever, call.cpu.guest_time())) {
        call.block_forever();
    } else {
        call.cpu.idle_time += duration;
    }
}

Result use_signal_mask(Call& call, std::uint64_t address, std::uint64_t size) {
    std::uint64_t mask = 0;
    if (address == 0) {
        return 0;
    }
    if (size != sizeof mask || !call.load(address, mask)) {
        return size != sizeof mask ? -EINVAL : -EFAULT;
    }
    call.mask_to_restore =
        std::exchange(call.state.signals.edit().blocked, mask & blockable_signals);
    return 0;
}

Result sleep_unless_signalled(Call& call, Duration duration) {
    const Signals& signals = *call.state.signals;
    for (const SignalInfo& info : signals.pending) {
        if ((signals.blocked & signal_bit(info.signal)) == 0 && !signals.ignores(info.signal)) {
            return -EINTR;
        }
    }
    sleep(call, duration);
    return 0;
}

} // namespace upset::sim::os
