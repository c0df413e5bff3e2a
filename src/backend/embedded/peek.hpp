// Reads what the program would see in memory, with no effect on the machine.
#pragma once

#include "program/lvalue.hpp"
#include "sim/isa/riscv.hpp"
#include "sim/memory/memory_system.hpp"

namespace upset::embedded {

/// Whatever the permissions. Returns how many bytes lay before the first unmapped one.
std::size_t peek(sim::MemorySystem& memory, VirtualAddress start, std::span<std::byte> bytes);

/// Zero-extended from `size` bytes.
std::optional<std::uint64_t> peek_word(sim::MemorySystem& memory, std::uint64_t address,
                                       std::size_t size = 8);

/// `memory` must outlive it.
program::ReadMemory reader_of(sim::MemorySystem& memory);

/// What a fetch would give, which a fault in a cache can make differ from what a load would.
std::optional<std::uint32_t> peek_instruction(const sim::MemorySystem& memory, std::uint64_t pc);
/// An illegal one where nothing can be fetched.
sim::Operation peek_operation(const sim::MemorySystem& memory, std::uint64_t pc,
                              sim::riscv::Variant isa = {});

/// A register's value without the copies of the sign that RV32 keeps above it.
constexpr std::uint64_t register_value(const sim::CpuState& cpu, sim::Register index,
                                       sim::riscv::Variant isa) {
    const std::uint64_t value = cpu.registers.at(index);
    return isa.is_narrow && index < sim::first_float_register ? static_cast<std::uint32_t>(value)
                                                              : value;
}

} // namespace upset::embedded
