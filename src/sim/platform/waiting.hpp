// Waiting, in a process to which nothing can happen meanwhile.
#pragma once

#include "sim/platform/call.hpp"

namespace upset::sim::os {

/// In nanoseconds.
using Duration = std::uint64_t;
/// About 146 years. Guest time stays below it, so sums of times cannot overflow.
inline constexpr Duration forever = Duration{1} << 62;

/// Reads a `timespec`, or gives `forever` for a null pointer. Returns it, or an error.
Result load_timeout(const Call& call, std::uint64_t address);
/// Skips guest time, or ends the process if the wait would never end.
void sleep(Call& call, Duration duration);
/// Blocks other signals until the call ends, unless `address` is null. Returns 0 or an error.
Result use_signal_mask(Call& call, std::uint64_t address, std::uint64_t size);
/// Sleeps and returns 0, or returns -EINTR at once if a pending signal would wake the process.
Result sleep_unless_signalled(Call& call, Duration duration);

} // namespace upset::sim::os
