// The small, ISA-neutral operations that decoders turn instructions into.
#pragma once

#include "sim/isa/cpu_state.hpp"

namespace upset::sim {

/// The groups' order matters: `group_of` relies on it.
enum class Opcode : std::uint8_t {
    // destination = a OP (b + immediate), at `width`; a 4-byte result is sign-extended
    add,
    subtract,
    bit_and,
    bit_or,
    bit_xor,
    shift_left,
    shift_right,
    shift_right_signed,
    less,
    less_unsigned,
    multiply,
    multiply_high,
    multiply_high_mixed,
    multiply_high_unsigned,
    divide,
    divide_unsigned,
    remainder,
    remainder_unsigned,

    // if (a OP b) pc += immediate
    branch_equal,
    branch_not_equal,
    branch_less,
    branch_not_less,
    branch_less_unsigned,
    branch_not_less_unsigned,

    // `width` bytes at a + immediate; a store takes its value from b
    load,
    load_unsigned,
    load_float,
    store,

    // destination = the old value at a, which becomes (old OP b)
    load_reserved,
    store_conditional,
    atomic_swap,
    atomic_add,
    atomic_and,
    atomic_or,
    atomic_xor,
    atomic_minimum,
    atomic_maximum,
    atomic_minimum_unsigned,
    atomic_maximum_unsigned,

    // `width` is that of the floating-point type, and of the result if there are two
    float_add,
    float_subtract,
    float_multiply,
    float_divide,
    float_square_root,
    float_multiply_add,
    float_multiply_subtract,
    float_negated_multiply_add,      ///< -(a * b) + c
    float_negated_multiply_subtract, ///< -(a * b) - c
    float_copy_sign,
    float_copy_negated_sign,
    float_multiply_signs,
    float_minimum,
    float_maximum,
    float_equal,
    float_less,
    float_less_or_equal,
    float_classify,
    float_convert,
    float_to_integer,   ///< the immediate is an IntegerFormat
    float_from_integer, ///< likewise
    float_to_bits,
    float_from_bits,

    // destination = the old value of the ControlRegister in `mode`; the operand is a + immediate
    control_read,
    control_write,
    control_set,
    control_clear,

    pc_relative,   ///< destination = pc + immediate
    jump,          ///< to pc + immediate; destination = the next instruction's address
    jump_register, ///< to a + immediate, without its lowest bit
    fence,
    system_call,
    breakpoint,
    privileged, ///< for the platform to carry out; the immediate is the instruction
    illegal,
};

enum class Group : std::uint8_t { integer, branch, memory, atomic, floating, control, other };

constexpr Group group_of(Opcode code) {
    if (code < Opcode::branch_equal) {
        return Group::integer;
    }
    if (code < Opcode::load) {
        return Group::branch;
    }
    if (code < Opcode::load_reserved) {
        return Group::memory;
    }
    if (code < Opcode::float_add) {
        return Group::atomic;
    }
    if (code < Opcode::control_read) {
        return Group::floating;
    }
    return code < Opcode::pc_relative ? Group::control : Group::other;
}

enum class IntegerFormat : std::uint8_t { signed32, unsigned32, signed64, unsigned64 };
enum class ControlRegister : std::uint8_t {
    float_flags,
    rounding_mode,
    float_status,
    clock,
    retired
};
/// What a jump says about the return stack.
enum class JumpHint : std::uint8_t { none, call, return_from_call };

/// The `mode` of a floating-point operation that takes CpuState::rounding_mode. Other values are
/// those of softfloat::Rounding.
inline constexpr std::uint8_t dynamic_rounding = 7;
inline constexpr std::uint8_t rounding_modes = 5;

/// One bit for each Register.
using RegisterSet = std::uint64_t;

struct Operation {
    Opcode code = Opcode::illegal;
    std::uint8_t width = 8;
    std::uint8_t length = 4; ///< of the instruction, in bytes
    std::uint8_t mode = 0;   ///< a rounding mode, a ControlRegister or a JumpHint
    Register destination = discard_register;
    Register a = zero_register;
    Register b = zero_register;
    Register c = zero_register;
    std::int32_t immediate = 0;
    bool is_narrow = false; ///< addresses have 32 bits

    [[nodiscard]] constexpr RegisterSet reads() const {
        return (RegisterSet{1} << a | RegisterSet{1} << b | RegisterSet{1} << c) & ~RegisterSet{1};
    }
    [[nodiscard]] constexpr RegisterSet writes() const {
        return destination == discard_register ? 0 : RegisterSet{1} << destination;
    }
    [[nodiscard]] constexpr JumpHint hint() const { return static_cast<JumpHint>(mode); }
};

/// An operation that has trapped, for a platform that may carry it out.
struct TrappedOperation {
    Operation operation;
    std::uint64_t address = 0; ///< of an access
    std::uint64_t value = 0;   ///< that it stores, or else its first operand
};

} // namespace upset::sim
