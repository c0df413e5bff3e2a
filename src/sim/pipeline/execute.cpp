// Issues the oldest ready instructions. Each reads its operands and computes at once, and hands
// the result to the register file and to the waiting instructions when its latency is over.
#include "sim/exec/effects.hpp"
#include "sim/pipeline/delays.hpp"
#include "sim/pipeline/pipeline.hpp"

namespace upset::sim {

using Stage = MicroOp::Stage;

void Pipeline::issue() {
    PipelineState& state = state_;
    state.units.start_cycle(state.now);
    std::uint64_t room = config_.width;
    state.sets.for_each(PipelineState::ready_set, state.oldest, state.dispatched,
                        [&](Sequence sequence) {
                            MicroOp& op = op_at(sequence);
                            if (state.units.take(op.demand, state.now)) {
                                state.sets.remove(PipelineState::ready_set, sequence);
                                execute(op, sequence);
                                --room;
                            }
                            return room != 0;
                        });
}

inline void Pipeline::execute(MicroOp& op, Sequence sequence) {
    PipelineState& state = state_;
    const Operation& operation = op.operation;
    const std::uint64_t a = state.cells.read(op.sources[0], op.has_misread);
    const std::uint64_t b = state.cells.read(op.sources[1], op.has_misread);
    switch (op.demand.role) {
    case Role::integer: op.result = integer_result(operation, a, b + operation.immediate); break;
    case Role::load: execute_load(op, sequence, a); return;
    case Role::store: execute_store(op, sequence, a, b); return;
    case Role::branch:
        resolve(op, sequence,
                is_taken(operation.code, a, b) ? op.pc + operation.immediate : op.next_pc);
        break;
    case Role::jump:
        op.result = op.next_pc;
        resolve(op, sequence, jump_target(operation, op.pc, a));
        break;
    case Role::floating: {
        // Whatever changes the rounding mode is serializing.
        std::uint32_t flags = 0;
        if (!compute_float(operation, {a, b, state.cells.read(op.sources[2], op.has_misread)},
                           context_.cpu.rounding_mode, flags, op.result)) {
            op.trap = TrapCause::illegal_instruction;
            op.address = op.pc;
        }
        op.float_flags = flags;
        break;
    }
    default: op.result = op.pc + operation.immediate; break;
    }
    --state.issue_queue_size;
    schedule(op, sequence, Stage::executing, state.now + op.demand.latency);
}

inline void Pipeline::resolve(MicroOp& op, Sequence sequence, std::uint64_t next_pc) {
    op.next_pc = next_pc;
    if (next_pc != guess_at(sequence).next_pc) {
        request_squash({state_.now + delay::issue_to_squash, sequence + 1, true});
    }
}

/// A squashed instruction leaves its bit in the wheel, so each bit is only a hint.
void Pipeline::complete() {
    PipelineState& state = state_;
    const std::size_t spoke = state.now % PipelineState::wheel_size;
    state.sets.for_each(spoke, state.oldest, state.dispatched, [&](Sequence sequence) {
        MicroOp& op = op_at(sequence);
        const bool is_under_way = op.stage == Stage::executing || op.stage == Stage::retrying;
        if (is_under_way && op.cycle > state.now &&
            op.cycle % PipelineState::wheel_size == spoke) {
            return true;
        }
        state.sets.remove(spoke, sequence);
        if (!is_under_way || op.cycle != state.now) {
            return true;
        }
        if (op.stage == Stage::retrying) {
            op.stage = Stage::waiting;
            state.sets.add(PipelineState::ready_set, sequence);
            return true;
        }
        op.stage = Stage::done;
        op.cycle = state.now + delay::completion_to_commit;
        state.issue_queue_size -= op.is_access() ? 1 : 0;
        // What depends on a trapping instruction waits for the squash.
        if (op.trap == TrapCause::none) {
            state.cells.write(op.destination, op.result);
            deliver(op.demand.role == Role::store ? numbers_.store_data(op.store_entry)
                                                  : op.destination);
        }
        return true;
    });
}

void Pipeline::deliver(PipelineCell cell) {
    state_.wait_lists.deliver(cell, state_.ring.data(), [this](std::size_t slot) {
        state_.sets.add(PipelineState::ready_set, slot);
    });
}

} // namespace upset::sim
