// RISC-V's calling convention, as far as unwinding needs it. DWARF numbers registers as we do.
#pragma once

#include "sim/isa/riscv.hpp"

namespace upset::sim::riscv {

/// What a call leaves as it was: sp, gp, tp, s0 to s11 and fs0 to fs11.
inline constexpr RegisterSet preserved_registers = 0x0ffc'0300'0ffc'031c;

constexpr bool is_preserved(unsigned index) {
    return index < register_count && (preserved_registers >> index & 1) != 0;
}

/// In bytes, of an integer register and an address.
constexpr unsigned word_size(Variant variant) {
    return variant.is_narrow ? 4 : 8;
}

} // namespace upset::sim::riscv
