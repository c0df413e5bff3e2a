// Decodes RV32 and the privileged instructions, by how they differ from RV64GC in user mode.
#include "sim/isa/riscv_fields.hpp"

namespace upset::sim::riscv {
namespace {

using enum Opcode;

constexpr std::uint32_t system_opcode = 0b1110011;

Operation illegal_like(std::uint32_t bits) {
    Operation operation;
    operation.length = instruction_length(bits);
    return operation;
}

/// In RV32 the encodings of c.ld, c.sd, c.ldsp and c.sdsp move a float, as their word forms do an
/// integer, and that of c.addiw is c.jal.
Operation decode_narrow_compressed(std::uint32_t bits) {
    constexpr std::uint32_t doubleword_bit = 1U << 13;
    const unsigned quadrant = field(bits, 1, 0);
    const unsigned kind = field(bits, 15, 13);
    if (quadrant == 1 && kind == 1) {
        Operation call = decode(bits | 1U << 15);
        call.destination = return_address;
        add_hint(call);
        return call;
    }
    if (quadrant == 1 || kind % 4 != 3) {
        return decode(bits);
    }
    if (kind == 7) {
        Operation store = decode(bits & ~doubleword_bit);
        store.b += first_float_register;
        return store;
    }
    // f0 is a valid destination, where x0 is not.
    Operation load = decode((bits & ~doubleword_bit) | (quadrant == 2 ? 1U << 7 : 0));
    load.code = load_float;
    load.destination =
        first_float_register + (quadrant == 2 ? field(bits, 11, 7) : load.destination);
    return load;
}

bool needs_64_bits(const Operation& operation) {
    const bool is_wide = operation.width == 8;
    switch (operation.code) {
    case load: return is_wide;
    case load_unsigned: return operation.width == 4;
    case store: return is_wide && operation.b < first_float_register;
    case float_to_bits:
    case float_from_bits: return is_wide;
    case float_to_integer:
    case float_from_integer:
        return operation.immediate >= static_cast<std::int32_t>(IntegerFormat::signed64);
    case shift_left:
    case shift_right:
    case shift_right_signed: return !is_wide || operation.immediate >= 32;
    default: break;
    }
    return group_of(operation.code) == (is_wide ? Group::atomic : Group::integer);
}

/// Registers hold their 32 bits sign-extended, so comparisons and logic need no change.
Operation decode_narrow(std::uint32_t bits) {
    Operation operation =
        instruction_length(bits) == 2 ? decode_narrow_compressed(bits) : decode(bits);
    if (needs_64_bits(operation)) {
        return illegal_like(bits);
    }
    const Opcode code = operation.code;
    const bool is_logic =
        (code >= bit_and && code <= bit_xor) || code == less || code == less_unsigned;
    if (group_of(code) == Group::integer && !is_logic) {
        operation.width = 4;
    }
    operation.is_narrow = true;
    return operation;
}

/// Whatever of the system opcode is no trap, and no access to a floating-point CSR.
bool is_privileged(std::uint32_t bits, const Operation& as_user) {
    const bool is_float_control =
        group_of(as_user.code) == Group::control &&
        static_cast<ControlRegister>(as_user.mode) < ControlRegister::clock;
    return field(bits, 6, 0) == system_opcode && !is_float_control && as_user.code != system_call &&
           as_user.code != breakpoint;
}

bool uses_floats(const Operation& operation) {
    return ((operation.reads() | operation.writes()) >> first_float_register) != 0 ||
           group_of(operation.code) == Group::control;
}

} // namespace

Operation decode(std::uint32_t bits, Variant variant) {
    const Operation operation = variant.is_narrow ? decode_narrow(bits) : decode(bits);
    if (variant.is_privileged && is_privileged(bits, operation)) {
        Operation request;
        request.code = privileged;
        request.is_narrow = variant.is_narrow;
        request.immediate = static_cast<std::int32_t>(bits);
        request.destination = written(field(bits, 11, 7));
        request.a = field(bits, 14, 14) == 0 ? field(bits, 19, 15) : zero_register;
        return request;
    }
    return !variant.has_floats && uses_floats(operation) ? illegal_like(bits) : operation;
}

} // namespace upset::sim::riscv
