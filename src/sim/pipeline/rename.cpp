// Gives instructions their registers and queue entries, and then enters them for issue.
#include "sim/pipeline/delays.hpp"
#include "sim/pipeline/pipeline.hpp"

namespace upset::sim {

void Pipeline::rename() {
    PipelineState& state = state_;
    const std::uint64_t now = state.now;
    const Sequence first = state.renamed;
    if (state.last_serializing >= state.oldest) {
        return;
    }
    Sequence end = std::min({state.fetched, first + config_.width,
                             first + (config_.issue_entries - state.issue_queue_size),
                             state.oldest + config_.reorder_entries});
    auto& latest = state.map.latest;
    Sequence sequence = first;
    for (; sequence < end; ++sequence) {
        MicroOp& op = op_at(sequence);
        if (op.cycle > now || !has_room_for(op)) {
            break;
        }
        const Operation& operation = op.operation;
        const Register destination = operation.destination;
        op.sources[0] = latest[operation.a];
        op.sources[1] = latest[operation.b];
        op.sources[2] = latest[operation.c];
        op.sources[3] = PipelineCell::zero;
        op.previous = latest[destination];
        PipelineCell cell = PipelineCell::discard;
        if (destination != discard_register) {
            cell = state.map.free_list(destination).take();
            latest[destination] = cell;
            state.wait_lists.expect(cell);
        }
        op.destination = cell;
        op.awakens = cell;
        op.barrier = state.last_barrier;
        op.cycle = now + delay::rename_to_dispatch;
        if (op.is_access()) {
            order_access(op, sequence);
        } else if (op.demand.role == Role::barrier) {
            state.last_barrier = sequence;
        } else if (op.demand.role == Role::serializing) {
            state.last_serializing = sequence;
            end = sequence;
        }
    }
    state.issue_queue_size += sequence - first;
    state.renamed = sequence;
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
inline void Pipeline::order_access(MicroOp& op, Sequence sequence) {
    PipelineState& state = state_;
    op.load_entry = state.loads.next();
    op.store_entry = state.stores.next();
    StoreSets::Store* last = state.store_sets.last_store(op.pc);
    if (last != nullptr && last->sequence >= state.oldest &&
        state.stores[last->entry].sequence == last->sequence) {
        op.sources.back() = numbers_.store_data(last->entry);
    }
    if (op.demand.role == Role::load) {
        state.loads.add(sequence);
        return;
    }
    state.stores.add(sequence);
    op.awakens = numbers_.store_data(op.store_entry);
    state.wait_lists.expect(op.awakens);
    if (last != nullptr) {
        *last = {sequence, op.store_entry};
    }
}

void Pipeline::dispatch() {
    PipelineState& state = state_;
    const std::uint64_t now = state.now;
    if (now < state.stalled_until) {
        return;
    }
    const SlotSet ready = state.sets.ready();
    Sequence sequence = state.dispatched;
    for (const Sequence end = std::min(state.renamed, sequence + config_.width); sequence < end;
         ++sequence) {
        MicroOp& op = op_at(sequence);
        if (op.cycle > now) {
            break;
        }
        if (op.acts_at_commit()) {
            op.awaited = 0;
            continue;
        }
        // Since rename, the awaited store may have passed its entry on to a later one.
        if (PipelineCell& store = op.sources.back();
            store != PipelineCell::zero &&
            state.stores[numbers_.store_entry(store)].sequence >= sequence) {
            store = PipelineCell::zero;
        }
        state.wait_lists.enter(op, sequence & slot_mask_);
        ready.add_if(op.awaited == 0, sequence);
    }
    state.dispatched = sequence;
}

} // namespace upset::sim
