// The out-of-order core: a cycle-level pipeline with real values, timed like gem5's O3 CPU.
//
// Each cycle starts with its commits, and the core can stop before and after any of them. A store
// changes memory as it retires, so memory and the Context always show the committed state.
#pragma once

#include "sim/exec/interpreter.hpp"
#include "sim/pipeline/state.hpp"

namespace upset::sim {

/// What a cell is used for at a moment.
enum class CellUse : std::uint8_t { unused, architectural, in_flight };

class Pipeline {
public:
    Pipeline(const PipelineConfig& config, const MemoryConfig& memory,
             const PredictorConfig& prediction, Context& context, Interpreter& decoder);

    /// Stops after `instructions` have retired, at the start of `cycle`, before a breakpoint that
    /// it has come to, and after a misuse. After a trap, `resume` must follow.
    Trap run(std::uint64_t instructions, std::uint64_t cycle);
    /// Drops all that is in flight, and goes on from the Context's registers and pc. Those in
    /// `written` count as overwritten even if they have their old value.
    void resume(RegisterSet written = 0);
    /// Is to an interrupt what `run` does by itself at a trap.
    void interrupt();
    /// Nothing may be in flight.
    void sleep(std::uint64_t cycles) {
        state_.now += cycles;
        state_.commits_in_cycle = cycles != 0 ? 0 : state_.commits_in_cycle;
    }
    /// Reports a read of committed registers by the kernel.
    void read_registers(RegisterSet registers);

    [[nodiscard]] std::uint64_t now() const { return state_.now; }
    [[nodiscard]] std::uint64_t mispredictions() const { return state_.mispredictions; }
    /// Whether memory's accesses are for instructions that may never retire.
    [[nodiscard]] bool is_speculating() const { return is_speculating_; }

    [[nodiscard]] PipelineCell committed_cell(Register index) const {
        return state_.map.committed.at(index);
    }
    [[nodiscard]] std::optional<Register> register_in(PipelineCell cell) const;
    [[nodiscard]] CellUse use_of(PipelineCell cell) const;
    void strike(PipelineCell cell, Forcing forcing);
    void hold(PipelineCell cell, Forcing forcing);
    /// Something has changed behind the instructions in flight.
    void suspect_all() { state_.suspect_until = state_.fetched + 1; }
    /// Whether the committed state alone decides what the instructions in flight will do, as long
    /// as memory gives the same bytes.
    [[nodiscard]] bool is_consistent() const;
    [[nodiscard]] CellFile& cells() { return state_.cells; }

    /// `on_misuse` hears of an instruction that is about to retire or trap with an encoding, an
    /// operand or an access that a fault has changed. Memory must be keeping its originals.
    void check_flow(std::function<void()> on_misuse) { on_misuse_ = std::move(on_misuse); }

    [[nodiscard]] const PipelineState& snapshot() const { return state_; }
    /// No cell is watched afterwards.
    void restore(const PipelineState& state);
    void set_observer(CellObserver* observer);

private:
    MicroOp& op_at(Sequence sequence) { return state_.ring[sequence & slot_mask_]; }
    SpeculativePredictor::Guess& guess_at(Sequence sequence) {
        return state_.guesses[sequence & slot_mask_];
    }
    void suspect(Sequence sequence) {
        state_.suspect_until = std::max(state_.suspect_until, sequence + 1);
    }
    void finish_cycle();
    void export_registers();

    // fetch.cpp
    void fetch();
    bool fetch_slowly(MicroOp& op);
    void request_line(std::uint64_t address);
    bool predict(MicroOp& op, Sequence sequence);
    [[nodiscard]] bool has_fetched_from(VirtualAddress start, unsigned size);

    // rename.cpp
    void rename();
    [[nodiscard]] bool has_room_for(const MicroOp& op);
    void order_access(MicroOp& op, Sequence sequence);
    void dispatch();

    // execute.cpp
    void issue();
    void execute(MicroOp& op, Sequence sequence);
    void compute_floating(MicroOp& op, std::uint64_t a, std::uint64_t b);
    void resolve(MicroOp& op, Sequence sequence, std::uint64_t next_pc);
    void complete();
    void turn_wheel();
    void finish(MicroOp& op, std::uint64_t now);
    void deliver(PipelineCell cell) {
        state_.wait_lists.deliver(cell, state_.ring.data(), state_.sets.ready());
    }
    void schedule(MicroOp& op, Sequence sequence, MicroOp::Stage stage, std::uint64_t cycle) {
        op.stage = stage;
        op.cycle = cycle;
        state_.sets.completing(cycle).add(sequence);
        state_.busy_spokes |= std::uint64_t{1} << (cycle % SlotSets::wheel_size);
    }
    void block(Sequence load) {
        state_.sets.blocked().add(load);
        state_.has_blocked_loads = true;
    }
    void unblock_loads() {
        if (std::exchange(state_.has_blocked_loads, false)) {
            state_.sets.blocked().move_all_to(state_.sets.ready());
        }
    }

    // load_store.cpp
    void execute_load(MicroOp& op, Sequence sequence, std::uint64_t base);
    bool try_forwarding(MicroOp& op, Sequence sequence);
    void execute_store(MicroOp& op, Sequence sequence, std::uint64_t base, std::uint64_t data);
    Trap retire_store(MicroOp& op, bool& changes_code);

    // commit.cpp
    bool commit(std::uint64_t& instructions, Trap& trap);
    Trap retire(MicroOp& op);
    Trap act(MicroOp& op, bool& changes_code);
    void note_store(VirtualAddress address, unsigned size, bool& changes_code);
    void check_misuse(const MicroOp& op);

    // squash.cpp
    void request_squash(PipelineState::Squash squash);
    void carry_out_squash();
    void remove_from(Sequence first);
    void unrename(const MicroOp& op);
    void flush(std::uint64_t delay);

    PipelineConfig config_;
    CellNumbers numbers_;
    Context& context_;
    MemorySystem& memory_;
    Interpreter& decoder_;
    PipelineState state_;
    std::uint32_t slot_mask_;
    CellObserver* observer_ = nullptr;
    std::function<void()> on_misuse_;
    bool is_speculating_ = false;
    bool has_misused_ = false;
};

/// The front end holds its queue, and what decode and rename have taken from it.
constexpr std::uint64_t front_end_entries(const PipelineConfig& config) {
    return config.fetch_entries + (2 * config.width);
}

} // namespace upset::sim
