// System calls for clocks and sleeps. Every clock shows guest time, and differs only in its start.
#include "sim/platform/waiting.hpp"

#include <linux/futex.h>

#include <ctime>

namespace upset::sim::os {
namespace {

/// What a clock shows when the process starts, if there is such a clock.
std::optional<Duration> start_of(std::int32_t clock) {
    switch (clock) {
    case CLOCK_REALTIME:
    case CLOCK_REALTIME_COARSE:
    case CLOCK_REALTIME_ALARM:
    case CLOCK_TAI: return epoch_seconds * nanoseconds_per_second;
    // Negative numbers name the processor time of a given process or thread.
    default: return clock <= CLOCK_BOOTTIME_ALARM ? std::optional<Duration>(0) : std::nullopt;
    }
}

Duration read_clock(Call& call) {
    ++call.state.notes.clock_reads;
    return call.cpu.guest_time();
}

/// A `timespec`, or a `timeval` if `unit` is 1000.
std::array<std::uint64_t, 2> split(Duration time, std::uint64_t unit = 1) {
    return {time / nanoseconds_per_second, time % nanoseconds_per_second / unit};
}

Duration time_until(Call& call, Duration deadline, Duration clock_start) {
    return deadline == forever ? forever
                               : deadline - std::min(deadline, clock_start + read_clock(call));
}

Result clock_gettime(Call& call) {
    const auto start = start_of(call.integer(0));
    return start ? call.give(call.argument(1), split(*start + read_clock(call))) : -EINVAL;
}

Result clock_getres(Call& call) {
    return start_of(call.integer(0)) ? call.give_if_wanted(call.argument(1), split(1)) : -EINVAL;
}

Result gettimeofday(Call& call) {
    const Duration now = (epoch_seconds * nanoseconds_per_second) + read_clock(call);
    const Result error = call.give_if_wanted(call.argument(0), split(now, 1000));
    return error != 0 ? error : call.give_if_wanted(call.argument(1), std::uint64_t{0});
}

Result times(Call& call) {
    const Duration ticks = read_clock(call) / (nanoseconds_per_second / ticks_per_second);
    const Result error = call.give_if_wanted(call.argument(0), std::array<std::uint64_t, 4>{ticks});
    return error != 0 ? error : static_cast<Result>(ticks);
}

Result getrusage(Call& call) {
    constexpr std::int32_t children = -1;
    if (call.integer(0) < children || call.integer(0) > 1) {
        return -EINVAL;
    }
    const auto time = split(call.integer(0) == children ? 0 : read_clock(call), 1000);
    return call.give(call.argument(1), std::array<std::uint64_t, 18>{time[0], time[1]});
}

Result sleep_for(Call& call, std::uint64_t address, std::optional<Duration> absolute_from) {
    const Result time = address == 0 ? -EFAULT : load_timeout(call, address);
    if (time < 0) {
        return time;
    }
    sleep(call, absolute_from ? time_until(call, time, *absolute_from) : time);
    return 0;
}

Result nanosleep(Call& call) {
    return sleep_for(call, call.argument(0), std::nullopt);
}

Result clock_nanosleep(Call& call) {
    const auto start = start_of(call.integer(0));
    const bool absolute = (call.word(1) & TIMER_ABSTIME) != 0;
    return start ? sleep_for(call, call.argument(2), absolute ? start : std::nullopt) : -EINVAL;
}

/// With one thread, nobody waits to be woken, and nobody wakes a waiter.
Result futex(Call& call) {
    const std::uint32_t operation = call.word(1) & FUTEX_CMD_MASK;
    if (call.argument(0) % 4 != 0) {
        return -EINVAL;
    }
    if (operation == FUTEX_WAKE || operation == FUTEX_WAKE_BITSET || operation == FUTEX_REQUEUE) {
        return 0;
    }
    if (operation != FUTEX_WAIT && operation != FUTEX_WAIT_BITSET) {
        return -ENOSYS;
    }
    const Result time = load_timeout(call, call.argument(3));
    std::uint32_t value = 0;
    if (time < 0 || !call.load(call.argument(0), value)) {
        return time < 0 ? time : -EFAULT;
    }
    if (value != call.word(2)) {
        return -EAGAIN;
    }
    const bool real_time = (call.word(1) & FUTEX_CLOCK_REALTIME) != 0;
    const Duration start = real_time ? epoch_seconds * nanoseconds_per_second : 0;
    sleep(call, operation == FUTEX_WAIT ? time : time_until(call, time, start));
    return -ETIMEDOUT;
}

/// A `struct itimerval`: the interval, then the time left.
using Timer = std::array<std::uint64_t, 4>;

Result getitimer(Call& call) {
    return call.give(call.argument(1), Timer{});
}

/// Stopping a timer, as `alarm(0)` does, needs none.
Result setitimer(Call& call) {
    Timer timer{};
    if (call.argument(1) != 0 && !call.load(call.argument(1), timer)) {
        return -EFAULT;
    }
    return timer[2] != 0 || timer[3] != 0 ? call.lacks("timers")
                                          : call.give_if_wanted(call.argument(2), Timer{});
}

} // namespace

SystemCalls calls_time() {
    return {{98, futex},          {101, nanosleep},    {102, getitimer},       {103, setitimer},
            {113, clock_gettime}, {114, clock_getres}, {115, clock_nanosleep}, {153, times},
            {165, getrusage},     {169, gettimeofday}};
}

} // namespace upset::sim::os
