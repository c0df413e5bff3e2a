// A faulty run as GDB sees it.
#pragma once

#include "backend/embedded/faulty_run.hpp"
#include "gdb/debuggee.hpp"

namespace upset::embedded {

class DebuggedRun final : public gdb::Debuggee {
public:
    /// The machine stands at the program's first instruction.
    DebuggedRun(const Subject& subject, sim::Machine& machine, FaultyRun& run);

    [[nodiscard]] std::string_view architecture() const override {
        return isa_.is_narrow ? "riscv:rv32" : "riscv:rv64";
    }
    [[nodiscard]] std::vector<gdb::RegisterInfo> registers() const override;
    [[nodiscard]] std::string auxiliary_vector() const override { return auxiliary_vector_; }

    std::uint64_t read_register(std::size_t number) override;
    bool write_register(std::size_t number, std::uint64_t value) override;
    std::size_t read_memory(std::uint64_t address, std::span<std::byte> bytes) override;
    std::size_t write_memory(std::uint64_t address, std::span<const std::byte> bytes) override;

    std::uint64_t pc() override { return machine_.cpu().pc; }
    gdb::MemoryAccess next_access() override;
    std::optional<gdb::Fate> run(std::uint64_t instructions) override;

private:
    sim::riscv::Variant isa_;
    sim::Machine& machine_;
    FaultyRun& run_;
    std::string auxiliary_vector_;
};

} // namespace upset::embedded
