// Faults in a machine, and the search for their first effect on the program's flow.
//
// That needs no second run. Up to the first effect all results are right, so it is enough that
// registers, pipeline cells and memory each know which bits differ from what was written to them.
#include "sim/core/machine.hpp"
#include "sim/pipeline/pipeline.hpp"

namespace upset::sim {

void Machine::strike_register(Register index, Forcing forcing) {
    std::uint64_t& value = cpu().registers.at(index);
    const std::uint64_t change = forcing.apply(value) ^ value;
    value ^= change;
    if (register_errors_) {
        register_errors_->invert(index, change);
    }
    note_strike();
}

void Machine::hold_register(Register index, Forcing forcing) {
    const RegisterSet bit = RegisterSet{1} << index;
    context_->forcings.at(index) = forcing;
    context_->forced_registers &= ~bit;
    context_->forced_registers |= forcing.is_none() ? 0 : bit;
    if (register_errors_) {
        register_errors_->update();
    }
}

void Machine::strike_pc(Forcing forcing) {
    if (const std::uint64_t pc = forcing.apply(cpu().pc); pc != cpu().pc) {
        diverge();
        cpu().pc = pc;
        passed_.reset();
        flush_pipeline();
    }
}

void Machine::hold_pc(Forcing forcing) {
    context_->pc_forcing = forcing;
    if (register_errors_ && pipeline() == nullptr) {
        register_errors_->update();
    }
}

void Machine::strike(Cell cell, Forcing forcing) {
    memory_.strike(cell, forcing);
    note_strike();
}

void Machine::hold(Cell cell, Forcing forcing) {
    memory_.hold(cell, forcing);
    note_strike();
}

bool Machine::strike(VirtualAddress address, Forcing forcing) {
    note_strike();
    return memory_.strike(address, forcing);
}

void Machine::hold(VirtualAddress address, Forcing forcing) {
    memory_.hold(address, forcing);
    note_strike();
}

/// What is in flight has been decoded and checked under the old settings.
void Machine::strike(board::Csr csr, Forcing forcing) {
    const Guard guard = memory_.guard();
    process().strike(csr, forcing, cpu(), memory_);
    if (context_->has_floats != process().has_floats() || guard != memory_.guard()) {
        interpreter_.set_floats(process().has_floats());
        flush_pipeline();
    }
}

void Machine::note_strike() {
    if (pipeline() != nullptr) {
        pipeline_->suspect_all();
    } else if (register_errors_) {
        last_strike_ = InstructionCount(cpu().retired);
    }
}

void Machine::watch_flow() {
    register_errors_.emplace(*context_, [this] { diverge(); });
    memory_.keep_originals([this] {
        if (pipeline() == nullptr || !pipeline_->is_speculating()) {
            diverge();
        }
    });
    if (pipeline_) {
        pipeline_->check_flow([this] { diverge(); });
    }
}

bool Machine::may_diverge() const {
    if (!register_errors_ || divergence_) {
        return false;
    }
    const board::Board* board = process_.value().board();
    return (board != nullptr && board->registers().has_faults()) || !register_errors_->are_none() ||
           held_registers() != 0 || holds_pc() || memory_.has_suspect_lines() ||
           memory_.holds_values() || !is_consistent() ||
           (pipeline() != nullptr && pipeline_->cells().has_faults());
}

void Machine::diverge() {
    if (register_errors_ && !divergence_) {
        divergence_ = {position(), trapped_position_ ? trapped_pc_ : cpu().pc};
    }
}

void Machine::stop_watching_flow() {
    register_errors_.reset();
    last_strike_.reset();
    memory_.keep_originals({});
    if (pipeline_) {
        pipeline_->check_flow({});
    }
}

} // namespace upset::sim
