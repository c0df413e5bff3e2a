// Takes a faulty run and the golden one along side by side, and puts their differences into words.
#pragma once

#include "backend/embedded/faulty_run.hpp"
#include "backend/embedded/replay.hpp"

namespace upset::embedded {

/// Puts a machine at the program's first instruction.
sim::Machine& at_start(const Golden& golden, sim::Machine& machine);

/// Of the instruction that is next on a machine.
Scene scene_of(sim::Machine& machine, sim::riscv::Variant isa);
Scene scene_with_operands(sim::Machine& machine, sim::riscv::Variant isa);

class Lockstep {
public:
    /// What one instruction or interrupt took and gave in one run.
    struct Execution {
        sim::CpuState before;
        std::optional<std::uint32_t> bits;
        sim::Operation operation;
        std::uint64_t result = 0;
        std::optional<std::uint64_t> next_pc; ///< none if the run has ended
        bool has_retired = false;
        std::optional<std::uint64_t> interrupt{}; ///< that was taken in place of the instruction
    };

    struct Step {
        Execution golden;
        Execution faulty;
        sim::riscv::Variant isa;

        /// Whether the runs are at different places from here on.
        [[nodiscard]] bool parts() const;
        [[nodiscard]] bool differs() const;
        [[nodiscard]] Scene scene() const;
        [[nodiscard]] sim::RegisterSet wrong_operands() const;
    };

    /// The faulty run is on `machine`.
    Lockstep(const Subject& subject, const Golden& golden, sim::Machine& machine,
             std::span<const ArmedFault> faults);

    [[nodiscard]] sim::Machine& golden_machine() { return golden_machine_; }
    [[nodiscard]] std::uint64_t moment() const { return machine_.cpu().retired; }
    [[nodiscard]] bool has_ended() { return has_ended_ || golden_machine_.has_ended(); }

    /// Only forwards.
    void go_to(std::uint64_t moment);
    Step step();

private:
    const Subject& subject_;
    const Golden& golden_;
    sim::Machine& machine_;
    sim::Machine golden_machine_;
    FaultyRun run_;
    bool has_ended_ = false;
};

} // namespace upset::embedded
