// All that the interpreter and translated code share while they run.
#pragma once

#include "sim/exec/branch_record.hpp"
#include "sim/exec/instruction_class.hpp"
#include "sim/memory/memory_system.hpp"

#include <vector>

namespace upset::sim {

/// Hears of an instruction that uses a watched register. It must not compute in floating point,
/// whose flags translated code keeps for the guest.
class RegisterObserver {
public:
    virtual ~RegisterObserver() = default;
    virtual void used(RegisterSet read, RegisterSet written) = 0;
    /// A forcing has inverted the bits `error` of what a retired instruction wrote.
    virtual void register_forced(Register /*index*/, std::uint64_t /*error*/) {}
    virtual void pc_forced() {}
};

/// Tells an engine how far it may go.
class Pacer {
public:
    virtual ~Pacer() = default;
    /// The instructions that may retire from now, unless Context::stall_limit is passed first.
    /// It also makes room for that many in each log.
    virtual std::uint64_t allowance() = 0;
};

struct Context {
    CpuState cpu;

    /// Applied to each value written to a register.
    std::array<Forcing, register_count + 1> forcings{};
    RegisterSet forced_registers = 0;
    Forcing pc_forcing;

    RegisterSet watched_registers = 0;
    RegisterObserver* register_observer = nullptr;

    /// The next free records, or null to log nothing. A predictor takes the two kinds apart.
    BranchRecord* branch_log = nullptr;
    BranchRecord* jump_log = nullptr;
    bool counts_classes = false;
    InstructionMix mix;
    std::uint64_t counter_reads = 0; ///< of the clock and the instruction counter

    /// An engine stops after the instruction that takes the memory's stall cycles past this.
    std::uint64_t stall_limit = 0;
    std::vector<std::uint64_t> breakpoints; ///< sorted
    MemorySystem* memory = nullptr;
    TrappedOperation trapped; ///< after a trap of an access or of a privileged operation
    bool has_floats = true;   ///< or else their instructions decode as illegal

    void set_register(Register index, std::uint64_t value) {
        cpu.registers[index] = forcings[index].apply(value);
        if (cpu.registers[index] != value && register_observer != nullptr) {
            register_observer->register_forced(index, cpu.registers[index] ^ value);
        }
    }
    void set_pc(std::uint64_t pc) {
        cpu.pc = pc_forcing.apply(pc);
        if (cpu.pc != pc && register_observer != nullptr) {
            register_observer->pc_forced();
        }
    }

    [[nodiscard]] bool is_breakpoint(std::uint64_t pc) const {
        return !breakpoints.empty() && std::ranges::binary_search(breakpoints, pc);
    }
    [[nodiscard]] bool has_stalled_too_long() const {
        return stall_limit != ~std::uint64_t{0} && memory->stall_cycles() > stall_limit;
    }
};

} // namespace upset::sim
