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
    {"....... ..... ..... 000 ..... 0010011", add, 8, i_type}, // addi
    {"....... ..... ..... 010 ..... 0010011", less, 8, i_type}, // slti
    {"....... ..... ..... 011 ..... 0010011", less_unsigned, 8, i_type}, // sltiu
    {"....... ..... ..... 100 ..... 0010011", bit_xor, 8, i_type}, // xori
    {"....... ..... ..... 110 ..... 0010011", bit_or, 8, i_type}, // ori
    {"....... ..... ..... 111 ..... 0010011", bit_and, 8, i_type}, // andi
    {"000000. ..... ..... 001 ..... 0010011", shift_left, 8, shift}, // slli
    {"000000. ..... ..... 101 ..... 0010011", shift_right, 8, shift}, // srli
    {"010000. ..... ..... 101 ..... 0010011", shift_right_signed, 8, shift}, // srai
    {"....... ..... ..... 000 ..... 0011011", add, 4, i_type}, // addiw
    {"0000000 ..... ..... 001 ..... 0011011", shift_left, 4, shift}, // slliw
    {"0000000 ..... ..... 101 ..... 0011011", shift_right, 4, shift}, // srliw
    {"0100000 ..... ..... 101 ..... 0011011", shift_right_signed, 4, shift}, // sraiw
    {"....... ..... ..... ... ..... 0110111", add, 8, u_type}, // lui
    {"....... ..... ..... ... ..... 0010111", pc_relative, 8, u_type}, // auipc
    {"....... ..... ..... 000 ..... 0000011", load, 1, i_type}, // lb
    {"....... ..... ..... 001 ..... 0000011", load, 2, i_type}, // lh
    {"....... ..... ..... 010 ..... 0000011", load, 4, i_type}, // lw
    {"....... ..... ..... 011 ..... 0000011", load, 8, i_type}, // ld
    {"....... ..... ..... 100 ..... 0000011", load_unsigned, 1, i_type}, // lbu
    {"....... ..... ..... 101 ..... 0000011", load_unsigned, 2, i_type}, // lhu
    {"....... ..... ..... 110 ..... 0000011", load_unsigned, 4, i_type}, // lwu
    {"....... ..... ..... 000 ..... 0100011", store, 1, s_type}, // sb
    {"....... ..... ..... 001 ..... 0100011", store, 2, s_type}, // sh
    {"....... ..... ..... 010 ..... 0100011", store, 4, s_type}, // sw
    {"....... ..... ..... 011 ..... 0100011", store, 8, s_type}, // sd
    {"....... ..... ..... 000 ..... 1100011", branch_equal, 8, b_type}, // beq
    {"....... ..... ..... 001 ..... 1100011", branch_not_equal, 8, b_type}, // bne
    {"....... ..... ..... 100 ..... 1100011", branch_less, 8, b_type}, // blt
    {"....... ..... ..... 101 ..... 1100011", branch_not_less, 8, b_type}, // bge
    {"....... ..... ..... 110 ..... 1100011", branch_less_unsigned, 8, b_type}, // bltu
    {"....... ..... ..... 111 ..... 1100011", branch_not_less_unsigned, 8, b_type}, // bgeu
    {"....... ..... ..... ... ..... 1101111", jump, 8, jal}, // jal
    {"....... ..... ..... 000 ..... 1100111", jump_register, 8, jalr}, // jalr
    {"0000000 ..... ..... 000 ..... 0110011", add, 8, r_type}, // add
    {"0100000 ..... ..... 000 ..... 0110011", subtract, 8, r_type}, // sub
    {"0000000 ..... ..... 001 ..... 0110011", shift_left, 8, r_type}, // sll
    {"0000000 ..... ..... 010 ..... 0110011", less, 8, r_type}, // slt
    {"0000000 ..... ..... 011 ..... 0110011", less_unsigned, 8, r_type}, // sltu
    {"0000000 ..... ..... 100 ..... 0110011", bit_xor, 8, r_type}, // xor
    {"0000000 ..... ..... 101 ..... 0110011", shift_right, 8, r_type}, // srl
    {"0100000 ..... ..... 101 ..... 0110011", shift_right_signed, 8, r_type}, // sra
    {"0000000 ..... ..... 110 ..... 0110011", bit_or, 8, r_type}, // or
    {"0000000 ..... ..... 111 ..... 0110011", bit_and, 8, r_type}, // and
    {"0000001 ..... ..... 000 ..... 0110011", multiply, 8, r_type}, // mul
    {"0000001 ..... ..... 001 ..... 0110011", multiply_high, 8, r_type}, // mulh
    {"0000001 ..... ..... 010 ..... 0110011", multiply_high_mixed, 8, r_type}, // mulhsu
    {"0000001 ..... ..... 011 ..... 0110011", multiply_high_unsigned, 8, r_type}, // mulhu
    {"0000001 ..... ..... 100 ..... 0110011", divide, 8, r_type}, // div
    {"0000001 ..... ..... 101 ..... 0110011", divide_unsigned, 8, r_type}, // divu
    {"0000001 ..... ..... 110 ..... 0110011", remainder, 8, r_type}, // rem
    {"0000001 ..... ..... 111 ..... 0110011", remainder_unsigned, 8, r_type}, // remu
    {"0000000 ..... ..... 000 ..... 0111011", add, 4, r_type}, // addw
    {"0100000 ..... ..... 000 ..... 0111011", subtract, 4, r_type}, // subw
    {"0000000 ..... ..... 001 ..... 0111011", shift_left, 4, r_type}, // sllw
    {"0000000 ..... ..... 101 ..... 0111011", shift_right, 4, r_type}, // srlw
    {"0100000 ..... ..... 101 ..... 0111011", shift_right_signed, 4, r_type}, // sraw
    {"0000001 ..... ..... 000 ..... 0111011", multiply, 4, r_type}, // mulw
    {"0000001 ..... ..... 100 ..... 0111011", divide, 4, r_type}, // divw
    {"0000001 ..... ..... 101 ..... 0111011", divide_unsigned, 4, r_type}, // divuw
    {"0000001 ..... ..... 110 ..... 0111011", remainder, 4, r_type}, // remw
    {"0000001 ..... ..... 111 ..... 0111011", remainder_unsigned, 4, r_type}, // remuw
    {"....... ..... ..... 00. ..... 0001111", fence, 8, no_operands}, // fence, fence.i
    {"0000000 00000 00000 000 00000 1110011", system_call, 8, no_operands}, // ecall
    {"0000000 00001 00000 000 00000 1110011", breakpoint, 8, no_operands}, // ebreak
    {"....... ..... ..... .01 ..... 1110011", control_write, 8, csr}, // csrrw, csrrwi
    {"....... ..... ..... .10 ..... 1110011", control_set, 8, csr}, // csrrs, csrrsi
    {"....... ..... ..... .11 ..... 1110011", control_clear, 8, csr}, // csrrc, csrrci
    {"00010.. 00000 ..... 01. ..... 0101111", load_reserved, 0, atomic}, // lr
    {"00011.. ..... ..... 01. ..... 0101111", store_conditional, 0, atomic}, // sc
    {"00001.. ..... ..... 01. ..... 0101111", atomic_swap, 0, atomic}, // amoswap
    {"00000.. ..... ..... 01. ..... 0101111", atomic_add, 0, atomic}, // amoadd
    {"00100.. ..... ..... 01. ..... 0101111", atomic_xor, 0, atomic}, // amoxor
    {"01100.. ..... ..... 01. ..... 0101111", atomic_and, 0, atomic}, // amoand
    {"01000.. ..... ..... 01. ..... 0101111", atomic_or, 0, atomic}, // amoor
    {"10000.. ..... ..... 01. ..... 0101111", atomic_minimum, 0, atomic}, // amomin
    {"10100.. ..... ..... 01. ..... 0101111", atomic_maximum, 0, atomic}, // amomax
    {"11000.. ..... ..... 01. ..... 0101111", atomic_minimum_unsigned, 0, atomic}, // amominu
    {"11100.. ..... ..... 01. ..... 0101111", atomic_maximum_unsigned, 0, atomic}, // amomaxu
    {"....... ..... ..... 010 ..... 0000111", load_float, 4, float_load}, // flw
    {"....... ..... ..... 011 ..... 0000111", load_float, 8, float_load}, // fld
    {"....... ..... ..... 010 ..... 0100111", store, 4, float_store}, // fsw
    {"....... ..... ..... 011 ..... 0100111", store, 8, float_store}, // fsd
    {".....0. ..... ..... ... ..... 1000011", float_multiply_add, 0, rounded<f, f, f, f>}, // fmadd
    {".....0. ..... ..... ... ..... 1000111", float_multiply_subtract, 0, rounded<f, f, f, f>}, // fmsub
    {".....0. ..... ..... ... ..... 1001011", float_negated_multiply_add, 0, rounded<f, f, f, f>}, // fnmsub
    {".....0. ..... ..... ... ..... 1001111", float_negated_multiply_subtract, 0, rounded<f, f, f, f>}, // fnmadd
    {"000000. ..... ..... ... ..... 1010011", float_add, 0, rounded<f, f, f>}, // fadd
    {"000010. ..... ..... ... ..... 1010011", float_subtract, 0, rounded<f, f, f>}, // fsub
    {"000100. ..... ..... ... ..... 1010011", float_multiply, 0, rounded<f, f, f>}, // fmul
    {"000110. ..... ..... ... ..... 1010011", float_divide, 0, rounded<f, f, f>}, // fdiv
    {"010110. 00000 ..... ... ..... 1010011", float_square_root, 0, rounded<f, f>}, // fsqrt
    {"001000. ..... ..... 000 ..... 1010011", float_copy_sign, 0, exact<f, f, f>}, // fsgnj
    {"001000. ..... ..... 001 ..... 1010011", float_copy_negated_sign, 0, exact<f, f, f>}, // fsgnjn
    {"001000. ..... ..... 010 ..... 1010011", float_multiply_signs, 0, exact<f, f, f>}, // fsgnjx
    {"001010. ..... ..... 000 ..... 1010011", float_minimum, 0, exact<f, f, f>}, // fmin
    {"001010. ..... ..... 001 ..... 1010011", float_maximum, 0, exact<f, f, f>}, // fmax
    {"101000. ..... ..... 010 ..... 1010011", float_equal, 0, exact<x, f, f>}, // feq
    {"101000. ..... ..... 001 ..... 1010011", float_less, 0, exact<x, f, f>}, // flt
    {"101000. ..... ..... 000 ..... 1010011", float_less_or_equal, 0, exact<x, f, f>}, // fle
    {"0100000 00001 ..... ... ..... 1010011", float_convert, 0, rounded<f, f>}, // fcvt.s.d
    {"0100001 00000 ..... ... ..... 1010011", float_convert, 0, rounded<f, f>}, // fcvt.d.s
    {"110000. 000.. ..... ... ..... 1010011", float_to_integer, 0, conversion<x, f>}, // fcvt.w.s ...
    {"110100. 000.. ..... ... ..... 1010011", float_from_integer, 0, conversion<f, x>}, // fcvt.s.w ...
    {"111000. 00000 ..... 001 ..... 1010011", float_classify, 0, exact<x, f>}, // fclass
    {"111000. 00000 ..... 000 ..... 1010011", float_to_bits, 0, exact<x, f>}, // fmv.x.w, fmv.x.d
    {"111100. 00000 ..... 000 ..... 1010011", float_from_bits, 0, exact<f, x>}, // fmv.w.x, fmv.d.x
});
// clang-format on

} // namespace

Operation decode(std::uint32_t bits) {
    return instruction_length(bits) == 2 ? decode_compressed(bits) : look_up(encodings, bits);
}

} // namespace upset::sim::riscv
