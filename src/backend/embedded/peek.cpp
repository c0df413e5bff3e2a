#include "backend/embedded/peek.hpp"

namespace upset::embedded {

std::size_t peek(sim::MemorySystem& memory, VirtualAddress start, std::span<std::byte> bytes) {
    std::size_t done = 0;
    while (done < bytes.size() && memory.permissions(start + done)) {
        const std::size_t offset = (start.value + done) % sim::line_size;
        const std::size_t size = std::min(sim::line_size - offset, bytes.size() - done);
        std::memcpy(&bytes[done], &memory.arena().line(sim::line_of(start + done))[offset], size);
        done += size;
    }
    return done;
}

std::optional<std::uint64_t> peek_word(sim::MemorySystem& memory, std::uint64_t address,
                                       std::size_t size) {
    std::uint64_t word = 0;
    const auto bytes = std::as_writable_bytes(std::span(&word, 1)).first(size);
    return peek(memory, VirtualAddress(address), bytes) == size ? std::optional(word)
                                                                : std::nullopt;
}

program::ReadMemory reader_of(sim::MemorySystem& memory) {
    return [&memory](std::uint64_t at, unsigned size) { return peek_word(memory, at, size); };
}

std::optional<std::uint32_t> peek_instruction(const sim::MemorySystem& memory, std::uint64_t pc) {
    std::uint32_t bits = 0;
    for (unsigned byte = 0; byte < sim::riscv::instruction_length(bits); ++byte) {
        const sim::Line* line = memory.peek_code(sim::line_of(VirtualAddress(pc + byte)));
        if (line == nullptr) {
            return std::nullopt;
        }
        bits |= std::to_integer<std::uint32_t>((*line)[(pc + byte) % sim::line_size]) << (8 * byte);
    }
    return bits;
}

sim::Operation peek_operation(const sim::MemorySystem& memory, std::uint64_t pc,
                              sim::riscv::Variant isa) {
    const std::optional<std::uint32_t> bits = peek_instruction(memory, pc);
    return bits ? sim::riscv::decode(*bits, isa) : sim::Operation{};
}

} // namespace upset::embedded
