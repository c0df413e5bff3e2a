// Decodes the 32-bit instructions of RV64G.
#include "sim/isa/riscv_fields.hpp"

#include <optional>

namespace upset::sim::riscv {
namespace {

using enum Opcode;

void r_type(std::uint32_t bits, Operation& operation) {
    operation.destination = written(field(bits, 11, 7));
    operation.a = field(bits, 19, 15);
    operation.b = field(bits, 24, 20);
}

void i_type(std::uint32_t bits, Operation& operation) {
    operation.destination = written(field(bits, 11, 7));
    operation.a = field(bits, 19, 15);
    operation.immediate = sign_extend(field(bits, 31, 20), 12);
}

void shift(std::uint32_t bits, Operation& operation) {
    i_type(bits, operation);
    operation.immediate &= 63;
}

void s_type(std::uint32_t bits, Operation& operation) {
    operation.a = field(bits, 19, 15);
    operation.b = field(bits, 24, 20);
    operation.immediate = sign_extend(field(bits, 31, 25) << 5 | field(bits, 11, 7), 12);
}

void b_type(std::uint32_t bits, Operation& operation) {
    s_type(bits, operation);
    operation.immediate = sign_extend(field(bits, 31, 31) << 12 | field(bits, 7, 7) << 11 |
                                          field(bits, 30, 25) << 5 | field(bits, 11, 8) << 1,
                                      13);
}

void u_type(std::uint32_t bits, Operation& operation) {
    operation.destination = written(field(bits, 11, 7));
    operation.immediate = static_cast<std::int32_t>(field(bits, 31, 12) << 12);
}

void jal(std::uint32_t bits, Operation& operation) {
    operation.destination = written(field(bits, 11, 7));
    operation.immediate = sign_extend(field(bits, 31, 31) << 20 | field(bits, 19, 12) << 12 |
                                          field(bits, 20, 20) << 11 | field(bits, 30, 21) << 1,
                                      21);
    add_hint(operation);
}

void jalr(std::uint32_t bits, Operation& operation) {
    i_type(bits, operation);
    add_hint(operation);
}

void atomic(std::uint32_t bits, Operation& operation) {
    r_type(bits, operation);
    operation.width = 1 << field(bits, 13, 12);
}

/// The cycle counter gives guest time, so that no value depends on the timing model.
std::optional<ControlRegister> control_register(std::uint32_t number) {
    switch (number) {
    case 0x001: return ControlRegister::float_flags;
    case 0x002: return ControlRegister::rounding_mode;
    case 0x003: return ControlRegister::float_status;
    case 0xc00:
    case 0xc01: return ControlRegister::clock;
    case 0xc02: return ControlRegister::retired;
    default: return std::nullopt;
    }
}

void csr(std::uint32_t bits, Operation& operation) {
    const std::uint32_t source = field(bits, 19, 15);
    if (source == 0 && operation.code != control_write) {
        operation.code = control_read;
    }
    const auto target = control_register(field(bits, 31, 20));
    const bool is_read_only = field(bits, 31, 30) == 3;
    if (!target || (is_read_only && operation.code != control_read)) {
        operation.code = illegal;
        return;
    }
    operation.mode = static_cast<std::uint8_t>(*target);
    operation.destination = written(field(bits, 11, 7));
    if (field(bits, 14, 14) != 0) {
        operation.immediate = static_cast<std::int32_t>(source);
    } else {
        operation.a = source;
    }
}

void float_load(std::uint32_t bits, Operation& operation) {
    i_type(bits, operation);
    operation.destination = first_float_register + field(bits, 11, 7);
}

void float_store(std::uint32_t bits, Operation& operation) {
    s_type(bits, operation);
    operation.b += first_float_register;
}

/// The register file that a field of a floating-point instruction names.
enum File : std::uint8_t { unused, x, f };

constexpr Register in_file(File file, std::uint32_t index) {
    return file == unused ? zero_register : index + (file == f ? first_float_register : 0);
}

template <File Destination, File A, File B = unused, File C = unused>
void exact(std::uint32_t bits, Operation& operation) {
    operation.width = 4 << field(bits, 25, 25);
    operation.destination = written(in_file(Destination, field(bits, 11, 7)));
    operation.a = in_file(A, field(bits, 19, 15));
    operation.b = in_file(B, field(bits, 24, 20));
    operation.c = in_file(C, field(bits, 31, 27));
}

template <File... Files>
void rounded(std::uint32_t bits, Operation& operation) {
    exact<Files...>(bits, operation);
    operation.mode = field(bits, 14, 12);
    if (operation.mode >= rounding_modes && operation.mode != dynamic_rounding) {
        operation.code = illegal;
    }
}

template <File... Files>
void conversion(std::uint32_t bits, Operation& operation) {
    rounded<Files...>(bits, operation);
    operation.immediate = static_cast<std::int32_t>(field(bits, 21, 20));
}

// A width of 0 is left to the operands' function.
// clang-format off
constexpr auto encodings = std::to_array<Encoding>({
    {"....... ..... ..... 000 ..... 0010011", add, 8, i_type, "addi %d,%a,%i"},
    {"....... ..... ..... 010 ..... 0010011", less, 8, i_type, "slti %d,%a,%i"},
    {"....... ..... ..... 011 ..... 0010011", less_unsigned, 8, i_type, "sltiu %d,%a,%i"},
    {"....... ..... ..... 100 ..... 0010011", bit_xor, 8, i_type, "xori %d,%a,%i"},
    {"....... ..... ..... 110 ..... 0010011", bit_or, 8, i_type, "ori %d,%a,%i"},
    {"....... ..... ..... 111 ..... 0010011", bit_and, 8, i_type, "andi %d,%a,%i"},
    {"000000. ..... ..... 001 ..... 0010011", shift_left, 8, shift, "slli %d,%a,%x"},
    {"000000. ..... ..... 101 ..... 0010011", shift_right, 8, shift, "srli %d,%a,%x"},
    {"010000. ..... ..... 101 ..... 0010011", shift_right_signed, 8, shift, "srai %d,%a,%x"},
    {"....... ..... ..... 000 ..... 0011011", add, 4, i_type, "addiw %d,%a,%i"},
    {"0000000 ..... ..... 001 ..... 0011011", shift_left, 4, shift, "slliw %d,%a,%x"},
    {"0000000 ..... ..... 101 ..... 0011011", shift_right, 4, shift, "srliw %d,%a,%x"},
    {"0100000 ..... ..... 101 ..... 0011011", shift_right_signed, 4, shift, "sraiw %d,%a,%x"},
    {"....... ..... ..... ... ..... 0110111", add, 8, u_type, "lui %d,%u"},
    {"....... ..... ..... ... ..... 0010111", pc_relative, 8, u_type, "auipc %d,%u"},
    {"....... ..... ..... 000 ..... 0000011", load, 1, i_type, "lb %d,%i(%a)"},
    {"....... ..... ..... 001 ..... 0000011", load, 2, i_type, "lh %d,%i(%a)"},
    {"....... ..... ..... 010 ..... 0000011", load, 4, i_type, "lw %d,%i(%a)"},
    {"....... ..... ..... 011 ..... 0000011", load, 8, i_type, "ld %d,%i(%a)"},
    {"....... ..... ..... 100 ..... 0000011", load_unsigned, 1, i_type, "lbu %d,%i(%a)"},
    {"....... ..... ..... 101 ..... 0000011", load_unsigned, 2, i_type, "lhu %d,%i(%a)"},
    {"....... ..... ..... 110 ..... 0000011", load_unsigned, 4, i_type, "lwu %d,%i(%a)"},
    {"....... ..... ..... 000 ..... 0100011", store, 1, s_type, "sb %b,%i(%a)"},
    {"....... ..... ..... 001 ..... 0100011", store, 2, s_type, "sh %b,%i(%a)"},
    {"....... ..... ..... 010 ..... 0100011", store, 4, s_type, "sw %b,%i(%a)"},
    {"....... ..... ..... 011 ..... 0100011", store, 8, s_type, "sd %b,%i(%a)"},
    {"....... ..... ..... 000 ..... 1100011", branch_equal, 8, b_type, "beq %a,%b,%t"},
    {"....... ..... ..... 001 ..... 1100011", branch_not_equal, 8, b_type, "bne %a,%b,%t"},
    {"....... ..... ..... 100 ..... 1100011", branch_less, 8, b_type, "blt %a,%b,%t"},
    {"....... ..... ..... 101 ..... 1100011", branch_not_less, 8, b_type, "bge %a,%b,%t"},
    {"....... ..... ..... 110 ..... 1100011", branch_less_unsigned, 8, b_type, "bltu %a,%b,%t"},
    {"....... ..... ..... 111 ..... 1100011", branch_not_less_unsigned, 8, b_type, "bgeu %a,%b,%t"},
    {"....... ..... ..... ... ..... 1101111", jump, 8, jal, "jal %d,%t"},
    {"....... ..... ..... 000 ..... 1100111", jump_register, 8, jalr, "jalr %d,%i(%a)"},
    {"0000000 ..... ..... 000 ..... 0110011", add, 8, r_type, "add %d,%a,%b"},
    {"0100000 ..... ..... 000 ..... 0110011", subtract, 8, r_type, "sub %d,%a,%b"},
    {"0000000 ..... ..... 001 ..... 0110011", shift_left, 8, r_type, "sll %d,%a,%b"},
    {"0000000 ..... ..... 010 ..... 0110011", less, 8, r_type, "slt %d,%a,%b"},
    {"0000000 ..... ..... 011 ..... 0110011", less_unsigned, 8, r_type, "sltu %d,%a,%b"},
    {"0000000 ..... ..... 100 ..... 0110011", bit_xor, 8, r_type, "xor %d,%a,%b"},
    {"0000000 ..... ..... 101 ..... 0110011", shift_right, 8, r_type, "srl %d,%a,%b"},
    {"0100000 ..... ..... 101 ..... 0110011", shift_right_signed, 8, r_type, "sra %d,%a,%b"},
    {"0000000 ..... ..... 110 ..... 0110011", bit_or, 8, r_type, "or %d,%a,%b"},
    {"0000000 ..... ..... 111 ..... 0110011", bit_and, 8, r_type, "and %d,%a,%b"},
    {"0000001 ..... ..... 000 ..... 0110011", multiply, 8, r_type, "mul %d,%a,%b"},
    {"0000001 ..... ..... 001 ..... 0110011", multiply_high, 8, r_type, "mulh %d,%a,%b"},
    {"0000001 ..... ..... 010 ..... 0110011", multiply_high_mixed, 8, r_type, "mulhsu %d,%a,%b"},
    {"0000001 ..... ..... 011 ..... 0110011", multiply_high_unsigned, 8, r_type, "mulhu %d,%a,%b"},
    {"0000001 ..... ..... 100 ..... 0110011", divide, 8, r_type, "div %d,%a,%b"},
    {"0000001 ..... ..... 101 ..... 0110011", divide_unsigned, 8, r_type, "divu %d,%a,%b"},
    {"0000001 ..... ..... 110 ..... 0110011", remainder, 8, r_type, "rem %d,%a,%b"},
    {"0000001 ..... ..... 111 ..... 0110011", remainder_unsigned, 8, r_type, "remu %d,%a,%b"},
    {"0000000 ..... ..... 000 ..... 0111011", add, 4, r_type, "addw %d,%a,%b"},
    {"0100000 ..... ..... 000 ..... 0111011", subtract, 4, r_type, "subw %d,%a,%b"},
    {"0000000 ..... ..... 001 ..... 0111011", shift_left, 4, r_type, "sllw %d,%a,%b"},
    {"0000000 ..... ..... 101 ..... 0111011", shift_right, 4, r_type, "srlw %d,%a,%b"},
    {"0100000 ..... ..... 101 ..... 0111011", shift_right_signed, 4, r_type, "sraw %d,%a,%b"},
    {"0000001 ..... ..... 000 ..... 0111011", multiply, 4, r_type, "mulw %d,%a,%b"},
    {"0000001 ..... ..... 100 ..... 0111011", divide, 4, r_type, "divw %d,%a,%b"},
    {"0000001 ..... ..... 101 ..... 0111011", divide_unsigned, 4, r_type, "divuw %d,%a,%b"},
    {"0000001 ..... ..... 110 ..... 0111011", remainder, 4, r_type, "remw %d,%a,%b"},
    {"0000001 ..... ..... 111 ..... 0111011", remainder_unsigned, 4, r_type, "remuw %d,%a,%b"},
    {"....... ..... ..... 00. ..... 0001111", fence, 8, no_operands, "fence%F"},
    {"0000000 00000 00000 000 00000 1110011", system_call, 8, no_operands, "ecall"},
    {"0000000 00001 00000 000 00000 1110011", breakpoint, 8, no_operands, "ebreak"},
    {"....... ..... ..... .01 ..... 1110011", control_write, 8, csr, "csrrw%I %d,%C,%S"},
    {"....... ..... ..... .10 ..... 1110011", control_set, 8, csr, "csrrs%I %d,%C,%S"},
    {"....... ..... ..... .11 ..... 1110011", control_clear, 8, csr, "csrrc%I %d,%C,%S"},
    {"00010.. 00000 ..... 01. ..... 0101111", load_reserved, 0, atomic, "lr.%w%o %d,(%a)"},
    {"00011.. ..... ..... 01. ..... 0101111", store_conditional, 0, atomic, "sc.%w%o %d,%b,(%a)"},
    {"00001.. ..... ..... 01. ..... 0101111", atomic_swap, 0, atomic, "amoswap.%w%o %d,%b,(%a)"},
    {"00000.. ..... ..... 01. ..... 0101111", atomic_add, 0, atomic, "amoadd.%w%o %d,%b,(%a)"},
    {"00100.. ..... ..... 01. ..... 0101111", atomic_xor, 0, atomic, "amoxor.%w%o %d,%b,(%a)"},
    {"01100.. ..... ..... 01. ..... 0101111", atomic_and, 0, atomic, "amoand.%w%o %d,%b,(%a)"},
    {"01000.. ..... ..... 01. ..... 0101111", atomic_or, 0, atomic, "amoor.%w%o %d,%b,(%a)"},
    {"10000.. ..... ..... 01. ..... 0101111", atomic_minimum, 0, atomic, "amomin.%w%o %d,%b,(%a)"},
    {"10100.. ..... ..... 01. ..... 0101111", atomic_maximum, 0, atomic, "amomax.%w%o %d,%b,(%a)"},
    {"11000.. ..... ..... 01. ..... 0101111", atomic_minimum_unsigned, 0, atomic, "amominu.%w%o %d,%b,(%a)"},
    {"11100.. ..... ..... 01. ..... 0101111", atomic_maximum_unsigned, 0, atomic, "amomaxu.%w%o %d,%b,(%a)"},
    {"....... ..... ..... 010 ..... 0000111", load_float, 4, float_load, "flw %d,%i(%a)"},
    {"....... ..... ..... 011 ..... 0000111", load_float, 8, float_load, "fld %d,%i(%a)"},
    {"....... ..... ..... 010 ..... 0100111", store, 4, float_store, "fsw %b,%i(%a)"},
    {"....... ..... ..... 011 ..... 0100111", store, 8, float_store, "fsd %b,%i(%a)"},
    {".....0. ..... ..... ... ..... 1000011", float_multiply_add, 0, rounded<f, f, f, f>, "fmadd.%f %d,%a,%b,%c%r"},
    {".....0. ..... ..... ... ..... 1000111", float_multiply_subtract, 0, rounded<f, f, f, f>, "fmsub.%f %d,%a,%b,%c%r"},
    {".....0. ..... ..... ... ..... 1001011", float_negated_multiply_add, 0, rounded<f, f, f, f>, "fnmsub.%f %d,%a,%b,%c%r"},
    {".....0. ..... ..... ... ..... 1001111", float_negated_multiply_subtract, 0, rounded<f, f, f, f>, "fnmadd.%f %d,%a,%b,%c%r"},
    {"000000. ..... ..... ... ..... 1010011", float_add, 0, rounded<f, f, f>, "fadd.%f %d,%a,%b%r"},
    {"000010. ..... ..... ... ..... 1010011", float_subtract, 0, rounded<f, f, f>, "fsub.%f %d,%a,%b%r"},
    {"000100. ..... ..... ... ..... 1010011", float_multiply, 0, rounded<f, f, f>, "fmul.%f %d,%a,%b%r"},
    {"000110. ..... ..... ... ..... 1010011", float_divide, 0, rounded<f, f, f>, "fdiv.%f %d,%a,%b%r"},
    {"010110. 00000 ..... ... ..... 1010011", float_square_root, 0, rounded<f, f>, "fsqrt.%f %d,%a%r"},
    {"001000. ..... ..... 000 ..... 1010011", float_copy_sign, 0, exact<f, f, f>, "fsgnj.%f %d,%a,%b"},
    {"001000. ..... ..... 001 ..... 1010011", float_copy_negated_sign, 0, exact<f, f, f>, "fsgnjn.%f %d,%a,%b"},
    {"001000. ..... ..... 010 ..... 1010011", float_multiply_signs, 0, exact<f, f, f>, "fsgnjx.%f %d,%a,%b"},
    {"001010. ..... ..... 000 ..... 1010011", float_minimum, 0, exact<f, f, f>, "fmin.%f %d,%a,%b"},
    {"001010. ..... ..... 001 ..... 1010011", float_maximum, 0, exact<f, f, f>, "fmax.%f %d,%a,%b"},
    {"101000. ..... ..... 010 ..... 1010011", float_equal, 0, exact<x, f, f>, "feq.%f %d,%a,%b"},
    {"101000. ..... ..... 001 ..... 1010011", float_less, 0, exact<x, f, f>, "flt.%f %d,%a,%b"},
    {"101000. ..... ..... 000 ..... 1010011", float_less_or_equal, 0, exact<x, f, f>, "fle.%f %d,%a,%b"},
    {"0100000 00001 ..... ... ..... 1010011", float_convert, 0, rounded<f, f>, "fcvt.s.d %d,%a%r"},
    {"0100001 00000 ..... ... ..... 1010011", float_convert, 0, rounded<f, f>, "fcvt.d.s %d,%a%r"},
    {"110000. 000.. ..... ... ..... 1010011", float_to_integer, 0, conversion<x, f>, "fcvt.%n.%f %d,%a%r"},
    {"110100. 000.. ..... ... ..... 1010011", float_from_integer, 0, conversion<f, x>, "fcvt.%f.%n %d,%a%r"},
    {"111000. 00000 ..... 001 ..... 1010011", float_classify, 0, exact<x, f>, "fclass.%f %d,%a"},
    {"111000. 00000 ..... 000 ..... 1010011", float_to_bits, 0, exact<x, f>, "fmv.x.%w %d,%a"},
    {"111100. 00000 ..... 000 ..... 1010011", float_from_bits, 0, exact<f, x>, "fmv.%w.x %d,%a"},
});
// clang-format on

} // namespace

std::span<const Encoding> long_encodings() {
    return encodings;
}

Operation decode(std::uint32_t bits) {
    return instruction_length(bits) == 2 ? decode_compressed(bits) : look_up(encodings, bits);
}

} // namespace upset::sim::riscv
