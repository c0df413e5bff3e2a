// What is particular to RV64GC and RV32GC: their encodings, and their registers' names.
#pragma once

#include "sim/isa/operation.hpp"

#include <string_view>

namespace upset::sim::riscv {

inline constexpr Register return_address = 1;
inline constexpr Register stack_pointer = 2;
inline constexpr Register first_argument = 10;
/// What the kernel may read for a system call: a0 to a5, and a7.
inline constexpr RegisterSet system_call_inputs = 0b1011'1111 << first_argument;
/// The integer registers that compiled code uses most, the busiest first.
inline constexpr std::array<Register, 12> busiest_registers{15, 14, 10, 13, 2,  12,
                                                            11, 8,  9,  16, 18, 1};

/// In bytes, from the instruction's first 16 bits.
constexpr unsigned instruction_length(std::uint32_t bits) {
    return (bits & 3) == 3 ? 4 : 2;
}

/// The bits above a short instruction are ignored.
Operation decode(std::uint32_t bits);

/// How a processor differs from RV64GC in user mode.
struct Variant {
    bool is_narrow = false;
    bool is_privileged = false;
    bool has_floats = true;
};
Operation decode(std::uint32_t bits, Variant variant);

/// The name in the calling convention, such as `s1` or `fa0`.
std::string_view register_name(Register index);

} // namespace upset::sim::riscv
