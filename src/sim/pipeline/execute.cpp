// Issues the oldest ready instructions. Each reads its operands and computes at once, and hands
// the result to the register file and to the waiting instructions when its latency is over.
#include "sim/exec/effects.hpp"
#include "sim/pipeline/delays.hpp"
#include "sim/pipeline/pipeline.hpp"

namespace upset::sim {

using Stage = MicroOp::Stage;

void Pipeline::issue() {
    PipelineState& state = state_;
    const std::uint64_t now = state.now;
    const SlotSet ready = state.sets.ready();
    state.units.start_cycle(now);
    std::uint64_t room = config_.width;
    ready.for_each(state.oldest, state.dispatched, [&](Sequence sequence) {
        MicroOp& op = op_at(sequence);
        if (!state.units.take(op.demand, now)) {
            return true;
        }
        ready.remove(sequence);
        execute(op, sequence);
        return --room != 0;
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
        op.result = address_in_register(operation, op.next_pc);
        resolve(op, sequence, jump_target(operation, op.pc, a));
        break;
    case Role::floating: compute_floating(op, a, b); break;
    default: op.result = address_in_register(operation, op.pc + operation.immediate); break;
    }
    --state.issue_queue_size;
    if (op.demand.latency == 1) {
        op.stage = Stage::executing;
        op.cycle = 0;
        state.quick[state.quick_count++] = sequence;
    } else {
        schedule(op, sequence, Stage::executing, state.now + op.demand.latency);
    }
}

/// Whatever changes the rounding mode is serializing.
void Pipeline::compute_floating(MicroOp& op, std::uint64_t a, std::uint64_t b) {
    std::uint32_t flags = 0;
    if (!compute_float(op.operation, {a, b, state_.cells.read(op.sources[2], op.has_misread)},
                       context_.cpu.rounding_mode, flags, op.result)) {
        op.trap = TrapCause::illegal_instruction;
        op.address = op.pc;
    }
    op.float_flags = flags;
}

inline void Pipeline::resolve(MicroOp& op, Sequence sequence, std::uint64_t next_pc) {
    op.next_pc = next_pc;
    if (next_pc != guess_at(sequence).next_pc) {
        request_squash({state_.now + delay::issue_to_squash, sequence + 1, true});
    }
}

void Pipeline::complete() {
    PipelineState& state = state_;
    const std::uint64_t now = state.now;
    for (const Sequence sequence : std::span(state.quick).first(state.quick_count)) {
        finish(op_at(sequence), now);
    }
    state.quick_count = 0;
    if ((state.busy_spokes >> (now % SlotSets::wheel_size) & 1) != 0) {
        turn_wheel();
    }
}

/// A squashed instruction leaves its bit in the wheel, so each bit is only a hint.
inline void Pipeline::turn_wheel() {
    PipelineState& state = state_;
    const std::uint64_t now = state.now;
    const SlotSet spoke = state.sets.completing(now);
    state.busy_spokes &= ~(std::uint64_t{1} << (now % SlotSets::wheel_size));
    spoke.for_each(state.oldest, state.dispatched, [&](Sequence sequence) {
        MicroOp& op = op_at(sequence);
        spoke.remove(sequence);
        if (op.stage == Stage::executing && op.cycle == now) {
            if (op.trap == TrapCause::none) {
                finish(op, now);
            } else {
                // What depends on it waits for the squash.
                state.issue_queue_size -= op.is_access() ? 1 : 0;
                op.stage = Stage::done;
                op.cycle = now + delay::completion_to_commit;
            }
        } else if (op.stage == Stage::retrying && op.cycle == now) {
            op.stage = Stage::waiting;
            state.sets.ready().add(sequence);
        } else if ((op.stage == Stage::executing || op.stage == Stage::retrying) &&
                   op.cycle > now) {
            schedule(op, sequence, op.stage, op.cycle);
        }
        return true;
    });
}

[[gnu::always_inline]] inline void Pipeline::finish(MicroOp& op, std::uint64_t now) {
    op.stage = Stage::done;
    op.cycle = now + delay::completion_to_commit;
    state_.issue_queue_size -= op.is_access() ? 1 : 0;
    state_.cells.write(op.destination, op.result);
    deliver(op.awakens);
}

} // namespace upset::sim
