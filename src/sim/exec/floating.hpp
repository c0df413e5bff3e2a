// The meaning of the floating-point operations, as a pure function.
#pragma once

#include "sim/exec/softfloat/softfloat.hpp"
#include "sim/isa/operation.hpp"

namespace upset::sim {

/// A register holds a 4-byte value under these bits. Any other content reads as NaN.
inline constexpr std::uint64_t nan_box = 0xffff'ffff'0000'0000;

std::uint64_t float_result(const Operation& operation, std::uint64_t a, std::uint64_t b,
                           std::uint64_t c, softfloat::Environment& environment);

} // namespace upset::sim
