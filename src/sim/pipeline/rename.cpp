// Gives instructions their registers and queue entries, and then enters them for issue.
#include "sim/pipeline/delays.hpp"
#include "sim/pipeline/pipeline.hpp"

namespace upset::sim {

void Pipeline::rename() {
    PipelineState& state = state_;
    const Sequence end =
        std::min({state.fetched, state.renamed + config_.width,
                  state.renamed + (config_.issue_entries - state.issue_queue_size),
                  state.oldest + config_.reorder_entries});
    while (state.renamed < end && state.last_serializing < state.oldest) {
        MicroOp& op = op_at(state.renamed);
        if (op.cycle > state.now || !has_room_for(op)) {
            break;
        }
        const Operation& operation = op.operation;
        auto& latest = state.map.latest;
        op.sources = {latest[operation.a], latest[operation.b], latest[operation.c],
                      PipelineCell::zero};
        op.previous = latest[operation.destination];
        op.destination = PipelineCell::discard;
        if (operation.destination != discard_register) {
            op.destination = state.map.free_list(operation.destination).take();
            latest[operation.destination] = op.destination;
            state.wait_lists.expect(op.destination);
        }
        op.barrier = state.last_barrier;
        op.cycle = state.now + delay::rename_to_dispatch;
        if (op.is_access()) {
            order_access(op);
        } else if (op.acts_at_commit()) {
            (op.demand.role == Role::barrier ? state.last_barrier : state.last_serializing) =
                state.renamed;
        }
        ++state.issue_queue_size;
        ++state.renamed;
    }
}

inline bool Pipeline::has_room_for(const MicroOp& op) {
    const Register destination = op.operation.destination;
    if (destination != discard_register && state_.map.free_list(destination).empty()) {
        return false;
    }
    return !op.is_access() || (op.demand.role == Role::load ? state_.loads : state_.stores)
                                  .has_room(state_.oldest, state_.now);
}

/// To wait for a store is to wait for its data cell.
inline void Pipeline::order_access(MicroOp& op) {
    PipelineState& state = state_;
    op.load_entry = state.loads.next();
    op.store_entry = state.stores.next();
    StoreSets::Store* last = state.store_sets.last_store(op.pc);
    if (last != nullptr && last->sequence >= state.oldest &&
        state.stores[last->entry].sequence == last->sequence) {
        op.sources.back() = numbers_.store_data(last->entry);
    }
    if (op.demand.role == Role::load) {
        state.loads.add(state.renamed);
        return;
    }
    state.stores.add(state.renamed);
    state.wait_lists.expect(numbers_.store_data(op.store_entry));
    if (last != nullptr) {
        *last = {state.renamed, op.store_entry};
    }
}

void Pipeline::dispatch() {
    PipelineState& state = state_;
    if (state.now < state.stalled_until) {
        return;
    }
    const Sequence end = std::min(state.renamed, state.dispatched + config_.width);
    for (; state.dispatched < end && op_at(state.dispatched).cycle <= state.now;
         ++state.dispatched) {
        MicroOp& op = op_at(state.dispatched);
        if (op.acts_at_commit()) {
            op.awaited = 0;
            continue;
        }
        if (PipelineCell& store = op.sources.back(); store != PipelineCell::zero) {
            // Since rename, the awaited store may have passed its entry on to a later one.
            const bool is_older = state.stores[numbers_.store_entry(store)].sequence < state.dispatched;
            store = is_older ? store : PipelineCell::zero;
        }
        state.wait_lists.enter(op, state.dispatched & slot_mask_);
        if (op.awaited == 0) {
            state.sets.add(PipelineState::ready_set, state.dispatched);
        }
    }
}

} // namespace upset::sim
