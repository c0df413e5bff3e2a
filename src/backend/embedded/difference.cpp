#include "backend/embedded/difference.hpp"

namespace upset::embedded {
namespace {

/// Drops the registers that are overwritten before `difference.until`, and brings that forward to
/// the first read of another. A held register is never rid of its fault.
void follow_registers(Difference& difference, sim::RegisterSet held, const Golden& golden,
                      std::size_t from) {
    for (std::size_t index = from; index < difference.until; ++index) {
        const Checkpoint& checkpoint = golden.checkpoints()[index];
        if ((checkpoint.read_first & (difference.registers | held)) != 0 ||
            (checkpoint.written_first & held) != 0) {
            difference.until = index;
            return;
        }
        difference.registers &= ~checkpoint.written_first;
    }
}

/// Only the values of tracked lines can still change, unless a cell is held.
bool has_idle_overlay(const sim::MemorySystem& memory, const Golden& golden, std::size_t from) {
    const sim::Copies& copies = memory.hierarchy().copies();
    return !copies.has_held_cells() &&
           std::ranges::all_of(copies.overlay(), [&](const auto& entry) {
               return golden.next_access(sim::FrameLines::of(entry.first), from) ==
                      golden.checkpoints().size();
           });
}

/// A run at another time follows the golden one up to the next read of a clock, and only while it
/// is within the time limit.
std::size_t same_but_for_time_until(const sim::CpuState& cpu, const Golden& golden,
                                    std::size_t from) {
    const std::vector<Checkpoint>& checkpoints = golden.checkpoints();
    const sim::Snapshot& state = checkpoints[from].state;
    if (cpu.retired == state.cpu.retired && cpu.idle_time == state.cpu.idle_time) {
        return checkpoints.size();
    }
    const sim::board::Board* board = state.process.board();
    if (board != nullptr && cpu.guest_time() == state.cpu.guest_time() &&
        board->count_reads() == golden.final_process().board()->count_reads()) {
        return checkpoints.size();
    }
    if (keeps_time(golden, from) ||
        golden.guest_time() - state.cpu.guest_time() >= golden.time_limit() - cpu.guest_time()) {
        return from;
    }
    if (golden.clock_reads() == state.clock_reads()) {
        return checkpoints.size();
    }
    const auto later = std::ranges::partition_point(checkpoints, [&](const Checkpoint& other) {
        return other.state.clock_reads() <= state.clock_reads();
    });
    return later - checkpoints.begin() - 1;
}

} // namespace

bool keeps_time(const Golden& golden, std::size_t checkpoint) {
    const sim::board::Board* board = golden.checkpoints()[checkpoint].state.process.board();
    return board != nullptr &&
           (board->is_timed() ||
            board->timed_steps() != golden.final_process().board()->timed_steps());
}

bool may_match(sim::Machine& machine, const Checkpoint& checkpoint) {
    const sim::CpuState& cpu = machine.cpu();
    return machine.is_consistent() && cpu.same_control_state(checkpoint.state.cpu) &&
           (cpu.differing_registers(checkpoint.state.cpu) & checkpoint.read_first) == 0;
}

std::optional<Difference> find_difference(sim::Machine& machine, const Golden& golden,
                                          std::size_t checkpoint) {
    const sim::Snapshot& state = golden.checkpoints()[checkpoint].state;
    const sim::CpuState& cpu = machine.cpu();
    sim::MemorySystem& memory = machine.memory();
    if (machine.holds_pc() || memory.holds_values() ||
        !has_idle_overlay(memory, golden, checkpoint)) {
        return std::nullopt;
    }

    Difference difference;
    const sim::RegisterSet registers = cpu.differing_registers(state.cpu);
    difference.until = same_but_for_time_until(cpu, golden, checkpoint);
    difference.registers = registers;
    follow_registers(difference, machine.held_registers(), golden, checkpoint);
    if (difference.until == checkpoint || !machine.process().equal_but_for_output(state.process)) {
        return std::nullopt;
    }
    const auto add_lines = [&](std::uint64_t page, std::uint64_t lines) {
        const sim::FrameLines physical{memory.space().mapping(page).frame, lines};
        difference.until = std::min(difference.until, golden.next_access(physical, checkpoint));
        for (; lines != 0; lines &= lines - 1) {
            difference.lines.push_back(sim::first_line_of(page) + std::countr_zero(lines));
        }
        return difference.until > checkpoint;
    };
    if (!memory.for_each_difference(state.memory, add_lines)) {
        return std::nullopt;
    }
    difference.registers = registers;
    follow_registers(difference, machine.held_registers(), golden, checkpoint);
    difference.in_output = machine.process() != state.process;
    const sim::board::Board* board = machine.process().board();
    difference.cannot_be_carried =
        (board != nullptr && board->probed_stores() != state.process.board()->probed_stores()) ||
        difference.in_output || memory.is_disturbed() || machine.held_registers() != 0 ||
        machine.may_diverge();
    return difference;
}

void carry(const Difference& difference, sim::Machine& machine, const Golden& golden,
           std::size_t from) {
    const sim::CpuState own = machine.cpu();
    const sim::CpuState& theirs = golden.checkpoints()[from].state.cpu;
    std::vector<sim::Line> lines;
    lines.reserve(difference.lines.size());
    for (const sim::VirtualLine line : difference.lines) {
        lines.push_back(machine.memory().arena().line(line));
    }
    machine.restore(golden.checkpoints()[difference.until].state);
    machine.stop_timing();
    machine.cpu().retired += own.retired - theirs.retired;
    machine.cpu().idle_time += own.idle_time - theirs.idle_time;
    for (sim::RegisterSet rest = difference.registers; rest != 0; rest &= rest - 1) {
        machine.cpu().registers.at(std::countr_zero(rest)) =
            own.registers.at(std::countr_zero(rest));
    }
    for (std::size_t index = 0; index < lines.size(); ++index) {
        machine.memory().write_everywhere(difference.lines[index], 0, lines[index]);
    }
}

} // namespace upset::embedded
