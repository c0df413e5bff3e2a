// Retires instructions in order, and carries out what must not be speculative.
#include "sim/exec/effects.hpp"
#include "sim/isa/values.hpp"
#include "sim/pipeline/delays.hpp"
#include "sim/pipeline/pipeline.hpp"

namespace upset::sim {

using Stage = MicroOp::Stage;

/// Returns whether the cycle is to go on.
bool Pipeline::commit(std::uint64_t& instructions, Trap& trap) {
    PipelineState& state = state_;
    while (state.oldest < state.dispatched && state.commits_in_cycle < config_.width &&
           state.now >= state.stalled_until) {
        MicroOp& op = op_at(state.oldest);
        if (op.stage != Stage::done || op.cycle > state.now) {
            if (op.acts_at_commit() && op.stage == Stage::waiting) {
                op.stage = Stage::done;
                op.cycle = std::max(state.now, state.stores_done_at) + delay::oldest_to_commit;
            }
            break;
        }
        ++state.commits_in_cycle;
        trap = retire(op);
        if (trap) {
            flush(delay::trap_to_fetch);
            return false;
        }
        if (--instructions == 0 || has_misused_ || context_.is_breakpoint(context_.cpu.pc)) {
            return false;
        }
    }
    return true;
}

/// The count of retired instructions changes last, since observers take it for this one's number.
[[gnu::always_inline]] inline Trap Pipeline::retire(MicroOp& op) {
    PipelineState& state = state_;
    const Operation& operation = op.operation;
    bool changes_code = false;
    Trap trap{op.trap, op.address};
    if (op.demand.role == Role::store) {
        trap = retire_store(op, changes_code);
    } else if (op.acts_at_commit() && !trap) {
        trap = act(op, changes_code);
    } else if (on_misuse_) {
        check_misuse(op);
    }
    if (trap) {
        return op.trap == TrapCause::load_fault ? access_fault({operation, op.address, 0}, context_)
                                                : trap;
    }

    if (operation.destination != discard_register) {
        state.cells.release(op.previous);
        state.map.free_list(operation.destination).add(op.previous);
        state.map.committed[operation.destination] = op.destination;
    }
    if (op.is_control()) {
        state.predictor.retire(operation, guess_at(state.oldest));
    } else if (op.demand.role == Role::load) {
        state.cells.release(numbers_.load_address(op.load_entry));
    }
    CpuState& cpu = context_.cpu;
    cpu.float_flags |= op.float_flags;
    if (context_.counts_classes) {
        ++context_.mix[class_of(operation)];
    }
    ++state.oldest;
    cpu.pc = context_.pc_forcing.apply(op.next_pc);
    if (changes_code || cpu.pc != op.next_pc) {
        flush(delay::squash_to_fetch);
    }
    ++cpu.retired;
    if (cpu.pc != op.next_pc && on_misuse_) {
        has_misused_ = true;
        on_misuse_();
    }
    return {};
}

Trap Pipeline::retire_store(MicroOp& op, bool& changes_code) {
    PipelineState& state = state_;
    const unsigned width = op.operation.width;
    const PipelineCell address_cell = numbers_.store_address(op.store_entry);
    const PipelineCell data_cell = numbers_.store_data(op.store_entry);
    const VirtualAddress address(state.cells.read(address_cell, op.has_misread));
    const std::uint64_t data = state.cells.read(data_cell, op.has_misread, low_bits(8 * width));
    if (on_misuse_) {
        check_misuse(op);
    }
    if (!memory_.store(address, width, data)) {
        return access_fault({op.operation, address.value, data}, context_);
    }
    note_store(address, width, changes_code);
    state.stores[op.store_entry].free_at = state.stores_done_at + 1;
    state.cells.release(address_cell);
    state.cells.release(data_cell);
    return {};
}

/// Fetch is coherent with stores, so whatever was fetched of the old bytes must go.
inline void Pipeline::note_store(VirtualAddress address, unsigned size, bool& changes_code) {
    PipelineState& state = state_;
    state.stores_done_at = std::max(
        state.stores_done_at,
        state.misses.answer(Level::l1d, address, state.now + delay::commit_to_cache, memory_));
    unblock_loads();
    const auto is_code = [this](VirtualAddress byte) {
        return (memory_.space().mapping(byte.value / page_size).permissions & may_execute) != 0;
    };
    changes_code =
        (is_code(address) || is_code(address + (size - 1))) && has_fetched_from(address, size);
}

Trap Pipeline::act(MicroOp& op, bool& changes_code) {
    PipelineState& state = state_;
    const std::uint64_t a = state.cells.read(op.sources[0], op.has_misread);
    const std::uint64_t b = state.cells.read(op.sources[1], op.has_misread);
    if (on_misuse_) {
        check_misuse(op);
    }
    const Trap trap = act_irrevocably(op.operation, context_, a, b, op.result);
    if (trap) {
        // An atomic access may have loaded before its store was refused.
        state.misses.answer(Level::l1d, VirtualAddress(address_from(op.operation, a)), state.now,
                            memory_);
        return trap;
    }
    const bool has_accessed = group_of(op.operation.code) == Group::atomic &&
                              (op.operation.code != Opcode::store_conditional || op.result == 0);
    if (has_accessed) {
        note_store(VirtualAddress(address_from(op.operation, a)), op.operation.width, changes_code);
        state.stalled_until = state.stores_done_at;
    }
    unblock_loads();
    --state.issue_queue_size;
    state.cells.write(op.destination, op.result);
    deliver(op.destination);
    return {};
}

/// Until the first misuse all stores are right, so memory's originals are what this must have read.
void Pipeline::check_misuse(const MicroOp& op) {
    bool is_right = !op.has_misread;
    const Operation& operation = op.operation;
    const VirtualAddress pc(op.pc);
    if (op.trap == TrapCause::fetch_fault) {
        is_right = op.address == op.pc || memory_.is_original(pc, 2, op.result);
    } else if (is_right && (state_.oldest < state_.suspect_until || state_.cells.has_faults())) {
        const bool has_loaded = op.demand.role == Role::load && op.trap == TrapCause::none;
        is_right = memory_.is_original(pc, operation.length, op.bits) &&
                   (!has_loaded ||
                    memory_.is_original(VirtualAddress(op.address), operation.width, op.result));
    }
    if (!is_right) {
        has_misused_ = true;
        on_misuse_();
    }
}

} // namespace upset::sim
