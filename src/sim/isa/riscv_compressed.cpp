// Decodes the 16-bit instructions of RV64C. Hints act as the instructions that they expand to.
#include "sim/isa/riscv_fields.hpp"

namespace upset::sim::riscv {
namespace {

using enum Opcode;

/// Gathers an immediate: `places` has the place of each bit from bit 12 down, or -1 for none.
constexpr std::uint32_t gather(std::uint32_t bits, std::initializer_list<int> places) {
    std::uint32_t value = 0;
    unsigned source = 12;
    for (const int place : places) {
        value |= place < 0 ? 0 : field(bits, source, source) << place;
        --source;
    }
    return value;
}

constexpr Register upper_short(std::uint32_t bits) {
    return 8 + field(bits, 9, 7);
}
constexpr Register lower_short(std::uint32_t bits) {
    return 8 + field(bits, 4, 2);
}
constexpr std::int32_t six_bits(std::uint32_t bits) {
    return sign_extend(field(bits, 12, 12) << 5 | field(bits, 6, 2), 6);
}

void in_place(Register target, std::int32_t immediate, Operation& operation) {
    operation.destination = written(target);
    operation.a = target;
    operation.immediate = immediate;
}

void addi4spn(std::uint32_t bits, Operation& operation) {
    operation.destination = lower_short(bits);
    operation.a = stack_pointer;
    operation.immediate = sign_extend(gather(bits, {5, 4, 9, 8, 7, 6, 2, 3}), 32);
}

/// The register is the destination of a load, or the source of a store.
void transfer(Register base, Register data, std::uint32_t offset, Operation& operation) {
    operation.a = base;
    (operation.code == store ? operation.b : operation.destination) = data;
    operation.immediate = static_cast<std::int32_t>(offset);
}

constexpr Register x = 0;
constexpr Register f = first_float_register;

template <Register File>
void access(std::uint32_t bits, Operation& operation) {
    const int last = operation.width == 4 ? 2 : 7;
    transfer(upper_short(bits), File + lower_short(bits),
             gather(bits, {5, 4, 3, -1, -1, -1, last, 6}), operation);
}

template <Register File>
void stack_load(std::uint32_t bits, Operation& operation) {
    const int third = operation.width == 4 ? 2 : 8;
    transfer(stack_pointer, File + field(bits, 11, 7),
             gather(bits, {5, -1, -1, -1, -1, -1, 4, 3, third, 7, 6}), operation);
}

template <Register File>
void stack_store(std::uint32_t bits, Operation& operation) {
    const int fourth = operation.width == 4 ? 2 : 8;
    transfer(stack_pointer, File + field(bits, 6, 2), gather(bits, {5, 4, 3, fourth, 7, 6}),
             operation);
}

void addi(std::uint32_t bits, Operation& operation) {
    in_place(field(bits, 11, 7), six_bits(bits), operation);
}

void li(std::uint32_t bits, Operation& operation) {
    addi(bits, operation);
    operation.a = zero_register;
}

void lui(std::uint32_t bits, Operation& operation) {
    li(bits, operation);
    operation.immediate *= 1 << 12;
}

void addi16sp(std::uint32_t bits, Operation& operation) {
    in_place(stack_pointer, sign_extend(gather(bits, {9, -1, -1, -1, -1, -1, 4, 6, 8, 7, 5}), 10),
             operation);
}

void slli(std::uint32_t bits, Operation& operation) {
    in_place(field(bits, 11, 7), six_bits(bits) & 63, operation);
}

void shift(std::uint32_t bits, Operation& operation) {
    in_place(upper_short(bits), six_bits(bits) & 63, operation);
}

void andi(std::uint32_t bits, Operation& operation) {
    in_place(upper_short(bits), six_bits(bits), operation);
}

void arithmetic(std::uint32_t bits, Operation& operation) {
    in_place(upper_short(bits), 0, operation);
    operation.b = lower_short(bits);
}

void j(std::uint32_t bits, Operation& operation) {
    operation.immediate = sign_extend(gather(bits, {11, 4, 9, 8, 10, 6, 7, 3, 2, 1, 5}), 12);
}

void branch(std::uint32_t bits, Operation& operation) {
    operation.a = upper_short(bits);
    operation.immediate = sign_extend(gather(bits, {8, 4, 3, -1, -1, -1, 7, 6, 2, 1, 5}), 9);
}

template <Register Link>
void jalr(std::uint32_t bits, Operation& operation) {
    operation.destination = written(Link);
    operation.a = field(bits, 11, 7);
    add_hint(operation);
}

void mv(std::uint32_t bits, Operation& operation) {
    operation.destination = written(field(bits, 11, 7));
    operation.a = field(bits, 6, 2);
}

void sum(std::uint32_t bits, Operation& operation) {
    in_place(field(bits, 11, 7), 0, operation);
    operation.b = field(bits, 6, 2);
}

// clang-format off
constexpr auto encodings = std::to_array<Encoding>({
    {"000 0 00000 00... 00", illegal, 8, no_operands, ""},
    {"000 . ..... ..... 00", add, 8, addi4spn, "c.addi4spn %d,%a,%i"},
    {"001 . ..... ..... 00", load_float, 8, access<f>, "c.fld %d,%i(%a)"},
    {"010 . ..... ..... 00", load, 4, access<x>, "c.lw %d,%i(%a)"},
    {"011 . ..... ..... 00", load, 8, access<x>, "c.ld %d,%i(%a)"},
    {"101 . ..... ..... 00", store, 8, access<f>, "c.fsd %b,%i(%a)"},
    {"110 . ..... ..... 00", store, 4, access<x>, "c.sw %b,%i(%a)"},
    {"111 . ..... ..... 00", store, 8, access<x>, "c.sd %b,%i(%a)"},
    {"000 . ..... ..... 01", add, 8, addi, "c.addi %d,%i"},
    {"001 . 00000 ..... 01", illegal, 8, no_operands, ""},
    {"001 . ..... ..... 01", add, 4, addi, "c.addiw %d,%i"},
    {"010 . ..... ..... 01", add, 8, li, "c.li %d,%i"},
    {"011 0 ..... 00000 01", illegal, 8, no_operands, ""},
    {"011 . 00010 ..... 01", add, 8, addi16sp, "c.addi16sp %d,%i"},
    {"011 . ..... ..... 01", add, 8, lui, "c.lui %d,%u"},
    {"100 . 00... ..... 01", shift_right, 8, shift, "c.srli %d,%x"},
    {"100 . 01... ..... 01", shift_right_signed, 8, shift, "c.srai %d,%x"},
    {"100 . 10... ..... 01", bit_and, 8, andi, "c.andi %d,%i"},
    {"100 0 11... 00... 01", subtract, 8, arithmetic, "c.sub %d,%b"},
    {"100 0 11... 01... 01", bit_xor, 8, arithmetic, "c.xor %d,%b"},
    {"100 0 11... 10... 01", bit_or, 8, arithmetic, "c.or %d,%b"},
    {"100 0 11... 11... 01", bit_and, 8, arithmetic, "c.and %d,%b"},
    {"100 1 11... 00... 01", subtract, 4, arithmetic, "c.subw %d,%b"},
    {"100 1 11... 01... 01", add, 4, arithmetic, "c.addw %d,%b"},
    {"101 . ..... ..... 01", jump, 8, j, "c.j %t"},
    {"110 . ..... ..... 01", branch_equal, 8, branch, "c.beqz %a,%t"},
    {"111 . ..... ..... 01", branch_not_equal, 8, branch, "c.bnez %a,%t"},
    {"000 . ..... ..... 10", shift_left, 8, slli, "c.slli %d,%x"},
    {"001 . ..... ..... 10", load_float, 8, stack_load<f>, "c.fldsp %d,%i(%a)"},
    {"01. . 00000 ..... 10", illegal, 8, no_operands, ""},
    {"010 . ..... ..... 10", load, 4, stack_load<x>, "c.lwsp %d,%i(%a)"},
    {"011 . ..... ..... 10", load, 8, stack_load<x>, "c.ldsp %d,%i(%a)"},
    {"100 0 00000 00000 10", illegal, 8, no_operands, ""},
    {"100 0 ..... 00000 10", jump_register, 8, jalr<zero_register>, "c.jr %a"},
    {"100 0 ..... ..... 10", add, 8, mv, "c.mv %d,%a"},
    {"100 1 00000 00000 10", breakpoint, 8, no_operands, "c.ebreak"},
    {"100 1 ..... 00000 10", jump_register, 8, jalr<return_address>, "c.jalr %a"},
    {"100 1 ..... ..... 10", add, 8, sum, "c.add %d,%b"},
    {"101 . ..... ..... 10", store, 8, stack_store<f>, "c.fsdsp %b,%i(%a)"},
    {"110 . ..... ..... 10", store, 4, stack_store<x>, "c.swsp %b,%i(%a)"},
    {"111 . ..... ..... 10", store, 8, stack_store<x>, "c.sdsp %b,%i(%a)"},
});
// clang-format on

} // namespace

std::span<const Encoding> short_encodings() {
    return encodings;
}

Operation decode_compressed(std::uint32_t bits) {
    Operation operation = look_up(encodings, bits);
    operation.length = 2;
    return operation;
}

} // namespace upset::sim::riscv
