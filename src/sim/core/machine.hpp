// A whole machine with a process on it, which can stop anywhere and go back to any snapshot.
#pragma once

#include "sim/core/machine_config.hpp"
#include "sim/core/register_errors.hpp"
#include "sim/exec/interpreter.hpp"
#include "sim/exec/placed_context.hpp"
#include "sim/platform/platform.hpp"

namespace upset::sim {

namespace jit {
class Jit;
}
class CellObserver;
class InOrderPredictor;
class Pipeline;
struct PipelineState;

/// All give the same results and the same cycles. A host without a JIT always interprets.
enum class Engine : std::uint8_t {
    interpreter,
    jit,
    eager_jit, ///< translates at first sight, which is slower but tests more
};

/// A run stops at the first boundary between instructions that is at or after any of these.
/// A pipeline is at a boundary at the start of each cycle, and after each commit.
struct Deadline {
    static constexpr std::uint64_t never = ~std::uint64_t{0};

    InstructionCount instruction{never};
    Cycle cycle{never};
    std::uint64_t guest_time = never;
};

enum class Stop : std::uint8_t { deadline, breakpoint, divergence, ended };

/// A boundary at which a run can stop: the first with these counts.
struct Position {
    InstructionCount instruction;
    Cycle cycle;            ///< 0, unless a pipeline is running
    std::uint64_t time = 0; ///< the guest's when it was taken, which may be after a trap there

    bool operator==(const Position& other) const {
        return instruction == other.instruction && cycle == other.cycle;
    }
    bool operator<(const Position& other) const {
        return cycle < other.cycle || (cycle == other.cycle && instruction < other.instruction);
    }
};

/// The first instruction that differs from the fault-free run's in its address, its encoding, an
/// operand or the data that it moves.
struct Divergence {
    Position position;
    std::uint64_t pc = 0;
};

/// Any number of machines, on any threads, may restore one snapshot.
struct Snapshot {
    CpuState cpu;
    std::array<Forcing, register_count + 1> forcings;
    RegisterSet forced_registers;
    Forcing pc_forcing;
    InstructionMix mix;
    std::uint64_t counter_reads;
    MemorySystem::Image memory;
    /// At most one of these is there, and neither without the timing model.
    std::shared_ptr<const InOrderPredictor> predictor;
    std::shared_ptr<const PipelineState> pipeline;
    Platform process;
    Cycle cycles;

    [[nodiscard]] Position position() const {
        return {InstructionCount(cpu.retired), pipeline ? cycles : Cycle(), cpu.guest_time()};
    }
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

    /// Stops before an instruction at a breakpoint, even the first.
    Stop run(const Deadline& deadline = {});
    /// Runs one instruction, or takes its trap or an interrupt.
    void step();
    /// Lets the run go on from a breakpoint. Unlike `step`, it passes no deadline.
    void pass_breakpoint();
    /// Revives firmware that an unexpected exception has ended, in its handler.
    void enter_handler();
    /// The earliest that the platform's next event has been since the last call.
    std::uint64_t take_earliest_event() {
        return std::exchange(earliest_event_, process().next_event());
    }
    /// The breakpoint that has been passed, while its instruction is still in the pipeline.
    [[nodiscard]] std::optional<std::uint64_t> passed_breakpoint() const { return passed_; }
    void set_breakpoints(std::vector<std::uint64_t> addresses);
    /// For a short stretch with a breakpoint of its own, which would cost translated code.
    void only_interpret(bool on) { only_interprets_ = on; }

    Snapshot snapshot();
    void restore(const Snapshot& snapshot);

    [[nodiscard]] CpuState& cpu() { return context_->cpu; }
    [[nodiscard]] MemorySystem& memory() { return memory_; }
    [[nodiscard]] Platform& process() { return process_.value(); }
    [[nodiscard]] bool has_ended() { return process().termination().has_value(); }

    /// Null unless the machine is out of order and has its timing model on.
    [[nodiscard]] Pipeline* pipeline() const {
        return memory_.is_timed() ? pipeline_.get() : nullptr;
    }
    /// To be called after a change to `cpu()` or to code, which a pipeline would otherwise miss.
    void flush_pipeline();
    /// Whether `cpu()`, memory and the process are all that the values to come depend on.
    [[nodiscard]] bool is_consistent() const;

    /// For observers: the last boundary before what is happening.
    [[nodiscard]] Position position();
    [[nodiscard]] InstructionCount current_instruction() { return position().instruction; }

    /// Without the timing model, an instruction takes one cycle and nothing else takes any.
    [[nodiscard]] Cycle cycles();
    [[nodiscard]] bool has_reached(const Deadline& deadline);
    /// Until the next restore. Values are as they would be with it, unless a pipeline is
    /// inconsistent or its memory disturbed; see MemorySystem::stop_timing.
    void stop_timing();

    void count_instruction_classes() { context_->counts_classes = true; }
    [[nodiscard]] bool counts_instruction_classes() const { return context_->counts_classes; }
    [[nodiscard]] const InstructionMix& instruction_mix() const { return context_->mix; }
    [[nodiscard]] std::uint64_t mispredictions();
    /// How often a result has depended on guest time or on the instruction count.
    [[nodiscard]] std::uint64_t clock_reads() {
        return context_->counter_reads + process().clock_reads();
    }

    /// These change a value once, or each value that is written from now on. A pipeline has its own
    /// for its cells, and no architectural registers. Striking an address fails if it is unmapped.
    void strike_register(Register index, Forcing forcing);
    void hold_register(Register index, Forcing forcing);
    void strike_pc(Forcing forcing);
    void hold_pc(Forcing forcing);
    void strike(Cell cell, Forcing forcing);
    void hold(Cell cell, Forcing forcing);
    bool strike(VirtualAddress address, Forcing forcing);
    void hold(VirtualAddress address, Forcing forcing);
    void strike(board::Csr csr, Forcing forcing);
    void hold(board::Csr csr, Forcing forcing) { process().hold(csr, forcing); }
    [[nodiscard]] RegisterSet held_registers() const { return context_->forced_registers; }
    [[nodiscard]] bool holds_pc() const { return !context_->pc_forcing.is_none(); }

    /// Looks for a Divergence until the next restore. The machine must have had no fault yet. A
    /// run stops at it: in a pipeline once it has retired, and otherwise soon after.
    void watch_flow();
    [[nodiscard]] const std::optional<Divergence>& divergence() const { return divergence_; }
    /// Whether a fault is still there that has not made the flow differ, but could.
    [[nodiscard]] bool may_diverge() const;

    /// The observer hears of the registers in `watched_registers`, which it may change.
    void observe_registers(RegisterObserver* observer);
    [[nodiscard]] RegisterSet& watched_registers() { return context_->watched_registers; }
    /// The same for a pipeline, if there is one, and its watched cells.
    void observe_cells(CellObserver* observer);

private:
    std::uint64_t allowance() override;
    void start_logs(bool are_kept);
    void update_predictor();
    Trap run_engines(std::uint64_t allowance);
    Trap run_pipeline(std::uint64_t instructions, std::uint64_t cycle);
    void take(const Trap& trap);
    bool take_event();
    bool pass_end();
    template <class Action>
    void enter_platform(const Action& action);
    void update_breakpoints();
    void note_strike();
    void diverge();
    void stop_watching_flow();

    MachineConfig config_;
    MemorySystem memory_;
    PlacedContext context_;
    Interpreter interpreter_;
    std::unique_ptr<jit::Jit> jit_;
    std::unique_ptr<Pipeline> pipeline_;
    std::unique_ptr<InOrderPredictor> predictor_;
    std::vector<BranchRecord> branch_log_;
    std::vector<BranchRecord> jump_log_;
    std::optional<Platform> process_;
    std::vector<std::uint64_t> breakpoints_; ///< the context has the end address too
    Deadline deadline_;
    bool only_interprets_ = false;
    std::optional<Position> trapped_position_;
    std::uint64_t trapped_pc_ = 0;
    std::optional<std::uint64_t> passed_;
    std::optional<RegisterErrors> register_errors_; ///< while the flow is watched
    std::optional<Divergence> divergence_;
    std::optional<InstructionCount> last_strike_;
    std::uint64_t earliest_event_ = 0;
};

} // namespace upset::sim
