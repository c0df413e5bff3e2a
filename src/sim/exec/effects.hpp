// The parts of an instruction's meaning that both the interpreter and the pipeline use, beside the
// arithmetic of integer.hpp and floating.hpp.
#pragma once

#include "sim/exec/context.hpp"
#include "sim/exec/floating.hpp"
#include "sim/exec/integer.hpp"

namespace upset::sim {

constexpr std::uint64_t jump_target(const Operation& jump, std::uint64_t pc, std::uint64_t a) {
    return jump.code == Opcode::jump ? pc + jump.immediate
                                     : address_from(jump, a) & ~std::uint64_t{1};
}

/// For a load or a store that memory has refused.
Trap access_fault(const TrappedOperation& access, Context& context);

/// Adds the exceptions to `flags`. Fails if the rounding mode is reserved.
[[nodiscard]] inline bool compute_float(const Operation& operation,
                                        const std::array<std::uint64_t, 3>& operands,
                                        unsigned rounding_mode, std::uint32_t& flags,
                                        std::uint64_t& result) {
    const unsigned mode = operation.mode == dynamic_rounding ? rounding_mode : operation.mode;
    if (mode >= rounding_modes) {
        return false;
    }
    softfloat::Environment environment{static_cast<softfloat::Rounding>(mode), flags};
    result = float_result(operation, operands[0], operands[1], operands[2], environment);
    flags = environment.flags;
    return true;
}

/// Carries out what cannot be taken back: an atomic access, a control register's, a fence, or an
/// instruction that only traps.
Trap act_irrevocably(const Operation& operation, Context& context, std::uint64_t a, std::uint64_t b,
                     std::uint64_t& result);

} // namespace upset::sim
