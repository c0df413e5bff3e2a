// Faults in the pipeline's cells. They change values alone, so the pipeline's bookkeeping holds.
#include "sim/pipeline/pipeline.hpp"

namespace upset::sim {

std::optional<Register> Pipeline::register_in(PipelineCell cell) const {
    const auto& committed = state_.map.committed;
    const auto* found = std::ranges::find(committed, cell);
    return found == committed.end() ? std::nullopt
                                    : std::optional<Register>(found - committed.begin());
}

CellUse Pipeline::use_of(PipelineCell cell) const {
    if (cell >= numbers_.first_store) {
        const AccessQueue::Entry& entry =
            cell >= numbers_.first_load
                ? state_.loads[index_of(cell) - index_of(numbers_.first_load)]
                : state_.stores[numbers_.store_entry(cell)];
        return entry.sequence >= state_.oldest ? CellUse::in_flight : CellUse::unused;
    }
    for (Sequence sequence = state_.oldest; sequence < state_.renamed; ++sequence) {
        if (state_.ring[sequence & slot_mask_].destination == cell) {
            return CellUse::in_flight;
        }
    }
    return register_in(cell) ? CellUse::architectural : CellUse::unused;
}

/// An unused cell is written before anything reads it.
void Pipeline::strike(PipelineCell cell, Forcing forcing) {
    if (use_of(cell) != CellUse::unused) {
        state_.cells.strike(cell, forcing);
        suspect_all();
        export_registers();
    }
}

void Pipeline::hold(PipelineCell cell, Forcing forcing) {
    state_.cells.hold(cell, forcing);
    suspect_all();
}

bool Pipeline::is_consistent() const {
    return state_.suspect_until <= state_.oldest && !state_.cells.has_held_cells();
}

} // namespace upset::sim
