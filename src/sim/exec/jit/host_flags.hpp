// The host's floating-point exception flags, in which translated code accrues the guest's.
#pragma once

#include "sim/exec/softfloat/softfloat.hpp"

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace upset::sim::jit {

/// Clears the host's flags, and returns them as softfloat's.
inline std::uint32_t take_host_flags() {
#ifdef __x86_64__
    constexpr unsigned clear_and_nearest = _MM_MASK_MASK;
    const unsigned status = _mm_getcsr();
    if (status == clear_and_nearest) {
        return 0;
    }
    _mm_setcsr(clear_and_nearest);
    const auto flag = [status](unsigned host, std::uint32_t guest) {
        return (status & host) != 0 ? guest : 0;
    };
    return flag(_MM_EXCEPT_INVALID, softfloat::invalid) |
           flag(_MM_EXCEPT_DIV_ZERO, softfloat::divide_by_zero) |
           flag(_MM_EXCEPT_OVERFLOW, softfloat::overflow) |
           flag(_MM_EXCEPT_UNDERFLOW, softfloat::underflow) |
           flag(_MM_EXCEPT_INEXACT, softfloat::inexact);
#else
    return 0;
#endif
}

} // namespace upset::sim::jit
