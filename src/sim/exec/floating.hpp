// The meaning of the floating-point operations, as a pure function.
#pragma once

#include "sim/exec/softfloat/softfloat.hpp"
#include "sim/isa/values.hpp"

namespace upset::sim {

std::uint64_t float_result(const Operation& operation, std::uint64_t a, std::uint64_t b,
                           std::uint64_t c, softfloat::Environment& environment);

} // namespace upset::sim
