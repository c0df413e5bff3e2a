// RV64GC encodings, from the ISA manual's tables. Nothing here comes from the simulator's decoder.
#pragma once

#include <cstdint>

namespace upset::test {

using Word = std::uint32_t;

/// Bits `high` down to `low` of a value.
constexpr Word bits(std::uint64_t value, int high, int low) {
    return static_cast<Word>((value >> low) & ((std::uint64_t{2} << (high - low)) - 1));
}

namespace x {
enum : std::uint8_t { zero, ra, sp, gp, tp, t0, t1, t2, s0, s1, a0, a1, a2, a3, a4, a5, a6, a7 };
} // namespace x

namespace opcode {
enum : std::uint8_t {
    load = 0x03,
    load_float = 0x07,
    fence = 0x0f,
    immediate = 0x13,
    auipc = 0x17,
    immediate_word = 0x1b,
    store = 0x23,
    store_float = 0x27,
    atomic = 0x2f,
    arithmetic = 0x33,
    lui = 0x37,
    arithmetic_word = 0x3b,
    multiply_add = 0x43,
    floating = 0x53,
    vector = 0x57,
    branch = 0x63,
    jalr = 0x67,
    jal = 0x6f,
    system = 0x73,
};
} // namespace opcode

constexpr Word operation(Word major, Word funct3, Word funct7 = 0) {
    return major | funct3 << 12 | funct7 << 25;
}

namespace op {
inline constexpr Word addi = operation(opcode::immediate, 0);
inline constexpr Word slli = operation(opcode::immediate, 1);
inline constexpr Word sltiu = operation(opcode::immediate, 3);
inline constexpr Word andi = operation(opcode::immediate, 7);
inline constexpr Word add = operation(opcode::arithmetic, 0);
inline constexpr Word sub = operation(opcode::arithmetic, 0, 0x20);
inline constexpr Word lhu = operation(opcode::load, 5);
inline constexpr Word ld = operation(opcode::load, 3);
inline constexpr Word fld = operation(opcode::load_float, 3);
inline constexpr Word sw = operation(opcode::store, 2);
inline constexpr Word sd = operation(opcode::store, 3);
inline constexpr Word lr_w = operation(opcode::atomic, 2, 0x08);
inline constexpr Word sc_w = operation(opcode::atomic, 2, 0x0c);
inline constexpr Word beq = operation(opcode::branch, 0);
inline constexpr Word bne = operation(opcode::branch, 1);
inline constexpr Word blt = operation(opcode::branch, 4);
inline constexpr Word fmv_d_x = operation(opcode::floating, 0, 0x79);
inline constexpr Word csrrw = operation(opcode::system, 1);
inline constexpr Word fence_i = operation(opcode::fence, 1);
inline constexpr Word ecall = opcode::system;
inline constexpr Word ebreak = opcode::system | 1U << 20;
inline constexpr Word c_j = 0xa001;
inline constexpr Word c_beqz = 0xc001;
inline constexpr Word c_bnez = 0xe001;
inline constexpr Word c_jr = 0x8002;
inline constexpr Word c_jalr = 0x9002;
} // namespace op

inline constexpr Word fflags = 1;
inline constexpr Word fcsr = 3;

constexpr bool is_compressed(Word word) {
    return (word & 3) != 3;
}

constexpr Word r_type(Word base, Word rd, Word rs1, Word rs2) {
    return base | rd << 7 | rs1 << 15 | rs2 << 20;
}

constexpr Word i_type(Word base, Word rd, Word rs1, std::int64_t immediate) {
    return r_type(base, rd, rs1, bits(immediate, 11, 0));
}

constexpr Word s_type(Word base, Word rs2, Word rs1, std::int64_t offset) {
    return r_type(base, bits(offset, 4, 0), rs1, rs2) | bits(offset, 11, 5) << 25;
}

/// Puts a distance into a branch or a direct jump, compressed or not.
constexpr Word with_distance(Word word, std::int64_t d) {
    if ((word & 0xe003) == op::c_j) {
        return word | bits(d, 11, 11) << 12 | bits(d, 4, 4) << 11 | bits(d, 9, 8) << 9 |
               bits(d, 10, 10) << 8 | bits(d, 6, 6) << 7 | bits(d, 7, 7) << 6 | bits(d, 3, 1) << 3 |
               bits(d, 5, 5) << 2;
    }
    if (is_compressed(word)) {
        return word | bits(d, 8, 8) << 12 | bits(d, 4, 3) << 10 | bits(d, 7, 6) << 5 |
               bits(d, 2, 1) << 3 | bits(d, 5, 5) << 2;
    }
    if (bits(word, 6, 0) == opcode::jal) {
        return word | bits(d, 20, 20) << 31 | bits(d, 10, 1) << 21 | bits(d, 11, 11) << 20 |
               bits(d, 19, 12) << 12;
    }
    return word | bits(d, 12, 12) << 31 | bits(d, 10, 5) << 25 | bits(d, 4, 1) << 8 |
           bits(d, 11, 11) << 7;
}

} // namespace upset::test
