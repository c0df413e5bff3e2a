// Hands traps and events to the platform, and tells observers and the pipeline what it has done.
#include "sim/core/machine.hpp"
#include "sim/pipeline/pipeline.hpp"

namespace upset::sim {

template <class Action>
void Machine::enter_platform(const Action& action) {
    Context& context = *context_;
    CpuState& state = context.cpu;
    // Copying or even clearing them would be much of the cost of a board's many traps.
    decltype(state.registers) before;
    const bool needs_before = (context.watched_registers | context.forced_registers) != 0;
    if (needs_before) {
        before = state.registers;
    }
    const std::uint64_t time = state.guest_time();
    const std::uint64_t earlier_sleep = state.sleep_cycles;
    trapped_position_ = position();
    trapped_pc_ = state.pc;
    const std::uint64_t earlier_work = memory_.kernel_work();
    const Handling handling = action();
    state.idle_time += memory_.kernel_work() - earlier_work;
    interpreter_.set_floats(process().has_floats());
    earliest_event_ = std::min(earliest_event_, process().next_event());

    if (handling.has_misread) {
        diverge();
    }
    if (pipeline() != nullptr) {
        pipeline_->read_registers(handling.read);
    } else if (needs_before && context.watched_registers != 0) {
        // The observer must see the values that the platform has read.
        std::swap(before, state.registers);
        context.register_observer->used(handling.read, handling.written);
        std::swap(before, state.registers);
    }
    for (RegisterSet rest = context.forced_registers; needs_before && rest != 0; rest &= rest - 1) {
        const auto index = static_cast<Register>(std::countr_zero(rest));
        if (state.registers[index] != before[index] || (handling.written >> index & 1) != 0) {
            context.set_register(index, state.registers[index]);
        }
    }
    const std::uint64_t next_pc = state.pc;
    if (state.guest_time() != time && !has_ended()) {
        state.pc = context.pc_forcing.apply(next_pc);
        passed_.reset();
        if (pipeline() != nullptr) {
            pipeline_->interrupt();
            pipeline_->resume(handling.written);
            pipeline_->sleep(state.sleep_cycles - earlier_sleep);
        }
    }
    trapped_position_.reset();
    if (state.pc != next_pc) {
        diverge();
    }
}

void Machine::take(const Trap& trap) {
    Context& context = *context_;
    const std::uint64_t retired = context.cpu.retired;
    enter_platform([&] { return process().handle(trap, context.trapped, context.cpu, memory_); });
    if (context.counts_classes && context.cpu.retired != retired) {
        const bool is_access =
            trap.cause == TrapCause::load_fault || trap.cause == TrapCause::store_fault;
        ++context.mix[is_access ? class_of(context.trapped.operation) : InstructionClass::system];
    }
}

/// Returns whether it has interrupted the program, or ended it.
bool Machine::take_event() {
    const std::uint64_t time = cpu().guest_time();
    enter_platform([&] { return process().take_event(cpu(), memory_); });
    return has_ended() || cpu().guest_time() != time;
}

void Machine::enter_handler() {
    enter_platform([&] { return process().take_refused_exception(cpu(), memory_); });
}

/// Fails if the run ends before the next instruction.
bool Machine::pass_end() {
    if (cpu().pc == process().end_address()) {
        enter_platform([&] {
            process().visit_end(cpu(), memory_);
            return Handling{};
        });
    }
    return !has_ended();
}

} // namespace upset::sim
