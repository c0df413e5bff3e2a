// Works out stack frames from machine code. Debian's RISC-V libraries have few unwinding tables,
// and a program built without -g has none.
#pragma once

#include "program/frame.hpp"
#include "sim/isa/riscv.hpp"
#include "sim/memory/memory_system.hpp"

namespace upset::embedded {

/// Follows the code from `pc` to a return, so it needs no symbol. Nothing, if it finds none.
/// After a call, only the registers that calls preserve still count.
std::optional<program::Unwinding> scan_unwinding(const sim::MemorySystem& memory,
                                                 sim::riscv::Variant isa, std::uint64_t pc,
                                                 bool is_after_call);

/// How far the function in a range of code lowers the stack pointer by constants.
std::uint64_t scan_frame_size(const sim::MemorySystem& memory, sim::riscv::Variant isa,
                              std::uint64_t start, std::uint64_t size);

} // namespace upset::embedded
