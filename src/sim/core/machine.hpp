// A whole machine with a process on it, which can stop anywhere and go back to any snapshot.
#pragma once

#include "sim/core/branch_predictor.hpp"
#include "sim/core/machine_config.hpp"
#include "sim/exec/interpreter.hpp"
#include "sim/exec/placed_context.hpp"
#include "sim/platform/process.hpp"

namespace upset::sim {

namespace jit {
class Jit;
}

/// All give the same results and the same cycles. A host without a JIT always interprets.
enum class Engine : std::uint8_t {
    interpreter,
    jit,
    eager_jit, ///< translates at first sight, which is slower but tests more
};

/// A run stops at the first boundary between instructions that is at or after any of these.
struct Deadline {
    static constexpr std::uint64_t never = ~std::uint64_t{0};

    InstructionCount instruction{never};
    Cycle cycle{never};
    std::uint64_t guest_time = never;
};

enum class Stop : std::uint8_t { deadline, breakpoint, ended };

/// Any number of machines, on any threads, may restore one snapshot.
struct Snapshot {
    CpuState cpu;
    std::array<Forcing, register_count + 1> forcings;
    RegisterSet forced_registers;
    Forcing pc_forcing;
    InstructionMix mix;
    std::uint64_t counter_reads;
    MemorySystem::Image memory;
    std::shared_ptr<const BranchPredictor> predictor; ///< null without the timing model
    Process process;
    Cycle cycles;

    [[nodiscard]] std::uint64_t clock_reads() const {
        return counter_reads + process.clock_reads();
    }
};

class Machine final : private Pacer {
public:
    /// `load` or `restore` must follow.
    explicit Machine(const MachineConfig& config, Engine engine = Engine::jit);
    ~Machine() override;
    Machine(const Machine&) = delete;
    Machine& operator=(const Machine&) = delete;

    void load(const program::Program& program, const Launch& launch,
              std::shared_ptr<HostFiles> host);

    /// Stops before an instruction at a breakpoint, even the first; `step` gets past it.
    Stop run(const Deadline& deadline = {});
    /// Runs one instruction, or takes its trap.
    void step();
    void set_breakpoints(std::vector<std::uint64_t> addresses);
    /// For a short stretch with a breakpoint of its own, which would cost translated code.
    void only_interpret(bool on) { only_interprets_ = on; }

    Snapshot snapshot();
    void restore(const Snapshot& snapshot);

    [[nodiscard]] CpuState& cpu() { return context_->cpu; }
    [[nodiscard]] MemorySystem& memory() { return memory_; }
    [[nodiscard]] Process& process() { return process_.value(); }
    [[nodiscard]] bool has_ended() { return process().termination().has_value(); }

    /// For observers: how many instructions came before the one that is running or trapping.
    [[nodiscard]] InstructionCount current_instruction() {
        return trapped_instruction_.value_or(InstructionCount(cpu().retired));
    }

    /// Without the timing model, an instruction takes one cycle and nothing else takes any.
    [[nodiscard]] Cycle cycles();
    [[nodiscard]] bool has_reached(const Deadline& deadline);
    /// Until the next restore. Values are as they would be with it; see MemorySystem::stop_timing.
    void stop_timing();

    void count_instruction_classes() { context_->counts_classes = true; }
    [[nodiscard]] const InstructionMix& instruction_mix() const { return context_->mix; }
    [[nodiscard]] std::uint64_t mispredictions();
    /// How often a result has depended on guest time or on the instruction count.
    [[nodiscard]] std::uint64_t clock_reads() {
        return context_->counter_reads + process().clock_reads();
    }

    /// Applies `forcing` to each value that is written from now on.
    void hold_register(Register index, Forcing forcing);
    void hold_pc(Forcing forcing) { context_->pc_forcing = forcing; }
    [[nodiscard]] RegisterSet held_registers() const { return context_->forced_registers; }
    [[nodiscard]] bool holds_pc() const { return !context_->pc_forcing.is_none(); }

    /// The observer hears of the registers in `watched_registers`, which it may change.
    void observe_registers(RegisterObserver* observer);
    [[nodiscard]] RegisterSet& watched_registers() { return context_->watched_registers; }

private:
    std::uint64_t allowance() override;
    void start_logs(bool are_kept);
    void update_predictor();
    Trap run_engines(std::uint64_t allowance);
    void take(const Trap& trap);

    MachineConfig config_;
    MemorySystem memory_;
    PlacedContext context_;
    Interpreter interpreter_;
    std::unique_ptr<jit::Jit> jit_;
    std::unique_ptr<BranchPredictor> predictor_;
    std::vector<BranchRecord> branch_log_;
    std::vector<BranchRecord> jump_log_;
    std::optional<Process> process_;
    Deadline deadline_;
    bool only_interprets_ = false;
    std::optional<InstructionCount> trapped_instruction_;
};

} // namespace upset::sim
