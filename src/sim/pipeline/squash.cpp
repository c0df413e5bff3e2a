// Removes the instructions after a misprediction, a load that ran too early, or a trap.
#include "sim/pipeline/delays.hpp"
#include "sim/pipeline/pipeline.hpp"

namespace upset::sim {

/// The one that removes most wins. Its cause cannot retire before it has happened.
void Pipeline::request_squash(PipelineState::Squash squash) {
    PipelineState::Squash& pending = state_.squash;
    if (pending.cycle == no_cycle || squash.first < pending.first ||
        (squash.first == pending.first && squash.is_misprediction)) {
        pending = squash;
    }
}

void Pipeline::carry_out_squash() {
    PipelineState& state = state_;
    const auto [cycle, first, is_misprediction] = state.squash;
    const std::uint64_t removed = state.renamed - first;
    state.fetch.pc = is_misprediction ? op_at(first - 1).next_pc : op_at(first).pc;
    remove_from(first);
    if (is_misprediction) {
        const MicroOp& op = op_at(first - 1);
        state.predictor.correct(op.operation, op.pc, guess_at(first - 1), op.next_pc);
        ++state.mispredictions;
    }
    state.fetch.resumes_at = state.now + delay::squash_to_fetch;
    state.stalled_until = std::max(state.stalled_until,
                                   state.now + 1 + ((removed + config_.width - 1) / config_.width));
}

void Pipeline::flush(std::uint64_t delay) {
    PipelineState& state = state_;
    const std::uint64_t earlier =
        state.oldest == state.fetched && state.fetch.resumes_at != no_cycle ? state.fetch.resumes_at
                                                                            : 0;
    remove_from(state.oldest);
    state.fetch.pc = context_.cpu.pc;
    state.fetch.resumes_at = std::max(earlier, state.now + delay);
    // The kernel may map something else there.
    state.fetch.line = PipelineState::Fetch().line;
}

void Pipeline::remove_from(Sequence first) {
    PipelineState& state = state_;
    for (Sequence sequence = state.fetched; sequence-- > first;) {
        const MicroOp& op = op_at(sequence);
        if (op.is_control()) {
            state.predictor.undo(op.operation, guess_at(sequence));
        }
        if (sequence < state.dispatched) {
            state.wait_lists.leave(op);
            state.sets.ready().remove(sequence);
            state.sets.blocked().remove(sequence);
        }
        if (sequence < state.renamed) {
            unrename(op);
        }
    }
    const std::span quick = std::span(state.quick).first(state.quick_count);
    state.quick_count = std::ranges::lower_bound(quick, first) - quick.begin();
    state.fetched = first;
    state.renamed = std::min(state.renamed, first);
    state.dispatched = std::min(state.dispatched, first);
    state.suspect_until = std::min(state.suspect_until, first);
    if (state.last_serializing >= first) {
        state.last_serializing = 0;
    }
    state.fetch.first_half.reset();
    state.squash = {};
}

inline void Pipeline::unrename(const MicroOp& op) {
    PipelineState& state = state_;
    if (const Register index = op.operation.destination; index != discard_register) {
        state.cells.release(op.destination);
        state.map.free_list(index).add(op.destination);
        state.map.latest[index] = op.previous;
    }
    state.issue_queue_size -= op.is_in_issue_queue() ? 1 : 0;
    state.last_barrier = op.barrier;
    if (op.demand.role == Role::load) {
        state.loads.remove_youngest();
        state.cells.release(numbers_.load_address(op.load_entry));
    } else if (op.demand.role == Role::store) {
        state.stores.remove_youngest();
        state.cells.release(numbers_.store_address(op.store_entry));
        state.cells.release(numbers_.store_data(op.store_entry));
    }
}

} // namespace upset::sim
