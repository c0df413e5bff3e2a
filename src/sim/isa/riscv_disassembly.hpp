// Prints RV64GC and RV32GC instructions from the decode tables.
#pragma once

#include "sim/isa/riscv.hpp"

#include <string>

namespace upset::sim::riscv {

/// As `objdump -M no-aliases` does, or `(illegal 0x...)` for what our machines trap on.
std::string disassemble(std::uint32_t bits, std::uint64_t pc, Variant variant = {});

} // namespace upset::sim::riscv
