// Reads what the program would see in memory, with no effect on the machine.
#pragma once

#include "sim/isa/operation.hpp"
#include "sim/memory/memory_system.hpp"

namespace upset::embedded {

/// Whatever the permissions. Returns how many bytes lay before the first unmapped one.
std::size_t peek(sim::MemorySystem& memory, VirtualAddress start, std::span<std::byte> bytes);

std::optional<std::uint64_t> peek_word(sim::MemorySystem& memory, std::uint64_t address);

/// What a fetch would give, which a fault in a cache can make differ from what a load would.
std::optional<std::uint32_t> peek_instruction(const sim::MemorySystem& memory, std::uint64_t pc);
/// An illegal one where nothing can be fetched.
sim::Operation peek_operation(const sim::MemorySystem& memory, std::uint64_t pc);

} // namespace upset::embedded
