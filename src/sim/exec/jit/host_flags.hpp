// The host's floating-point exception flags, in which translated code accrues the guest's.
//
// While it runs, the guest's flags are those in the Context together with the host's. Clearing a
// host flag, and raising it again, is slow, so it is cleared only if the guest must not have it.
#pragma once

#include "sim/exec/softfloat/softfloat.hpp"

#include <array>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace upset::sim::jit {

/// Softfloat's flags for the low bits of MXCSR, whose bit 1 has no counterpart.
inline constexpr std::array<std::uint8_t, 64> flags_by_host_status = [] {
    constexpr std::array<std::uint32_t, 6> by_bit{softfloat::invalid,        0,
                                                  softfloat::divide_by_zero, softfloat::overflow,
                                                  softfloat::underflow,      softfloat::inexact};
    std::array<std::uint8_t, 64> flags{};
    for (std::size_t status = 0; status < flags.size(); ++status) {
        for (std::size_t bit = 0; bit < by_bit.size(); ++bit) {
            flags[status] |= (status >> bit & 1) != 0 ? by_bit[bit] : 0;
        }
    }
    return flags;
}();

inline std::uint32_t host_flags() {
#ifdef __x86_64__
    return flags_by_host_status[_mm_getcsr() % flags_by_host_status.size()];
#else
    return 0;
#endif
}

inline void limit_host_flags([[maybe_unused]] std::uint32_t guest_flags) {
#ifdef __x86_64__
    if ((host_flags() & ~guest_flags) != 0) {
        _mm_setcsr(_MM_MASK_MASK);
    }
#endif
}

} // namespace upset::sim::jit
