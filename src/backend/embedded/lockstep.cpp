#include "backend/embedded/lockstep.hpp"

#include "backend/embedded/peek.hpp"
#include "sim/isa/riscv_disassembly.hpp"

#include <fmt/core.h>

namespace upset::embedded {
namespace {

namespace riscv = sim::riscv;

std::string text_of(std::optional<std::uint32_t> bits, std::uint64_t pc, riscv::Variant isa) {
    return bits ? riscv::disassemble(*bits, pc, isa) : "(no code)";
}

sim::RegisterSet operands_of(const sim::Operation& operation) {
    return operation.code == sim::Opcode::system_call ? riscv::system_call_inputs
                                                      : operation.reads();
}

Lockstep::Execution begin_execution(sim::Machine& machine, riscv::Variant isa) {
    const auto bits = peek_instruction(machine.memory(), machine.cpu().pc);
    return {machine.cpu(), bits, bits ? riscv::decode(*bits, isa) : sim::Operation{}, 0, {}};
}

void end_execution(sim::Machine& machine, riscv::Variant isa, Lockstep::Execution& execution) {
    if (!machine.has_ended()) {
        execution.next_pc = machine.cpu().pc;
        execution.result = execution.operation.writes() != 0
                               ? register_value(machine.cpu(), execution.operation.destination, isa)
                               : 0;
    }
}

} // namespace

sim::Machine& at_start(const Golden& golden, sim::Machine& machine) {
    machine.restore(golden.checkpoints().front().state);
    return machine;
}

Scene scene_of(sim::Machine& machine, riscv::Variant isa) {
    const sim::CpuState& cpu = machine.cpu();
    return {
        cpu.retired, cpu.pc, text_of(peek_instruction(machine.memory(), cpu.pc), cpu.pc, isa), {}};
}

Scene scene_with_operands(sim::Machine& machine, riscv::Variant isa) {
    Scene scene = scene_of(machine, isa);
    for (auto rest = peek_operation(machine.memory(), scene.pc, isa).reads(); rest != 0;
         rest &= rest - 1) {
        const auto index = static_cast<sim::Register>(std::countr_zero(rest));
        scene.remarks.push_back(fmt::format("{} is {:#x}", riscv::register_name(index),
                                            register_value(machine.cpu(), index, isa)));
    }
    return scene;
}

sim::RegisterSet Lockstep::Step::wrong_operands() const {
    return faulty.before.differing_registers(golden.before) & operands_of(faulty.operation);
}

bool Lockstep::Step::parts() const {
    return faulty.before.pc != golden.before.pc ||
           (faulty.next_pc && golden.next_pc && faulty.next_pc != golden.next_pc);
}

Scene Lockstep::Step::scene() const {
    const std::uint64_t pc = faulty.before.pc;
    Scene scene{faulty.before.retired, pc, text_of(faulty.bits, pc, isa), {}};
    if (pc != golden.before.pc || faulty.bits != golden.bits) {
        scene.remarks.push_back(fmt::format("the golden run has {:#x}: {}", golden.before.pc,
                                            text_of(golden.bits, golden.before.pc, isa)));
        return scene;
    }
    for (sim::RegisterSet rest = wrong_operands(); rest != 0; rest &= rest - 1) {
        const auto index = static_cast<sim::Register>(std::countr_zero(rest));
        scene.remarks.push_back(fmt::format("{} is {:#x}, not {:#x}", riscv::register_name(index),
                                            register_value(faulty.before, index, isa),
                                            register_value(golden.before, index, isa)));
    }
    if (faulty.next_pc && faulty.result != golden.result) {
        scene.remarks.push_back(fmt::format("{} becomes {:#x}, not {:#x}",
                                            riscv::register_name(faulty.operation.destination),
                                            faulty.result, golden.result));
    }
    if (parts()) {
        scene.remarks.push_back(fmt::format("it goes on at {:#x}, not {:#x}",
                                            faulty.next_pc.value(), golden.next_pc.value()));
    }
    return scene;
}

Lockstep::Lockstep(const Subject& subject, const Golden& golden, sim::Machine& machine,
                   std::span<const ArmedFault> faults)
    : subject_(subject), golden_(golden), machine_(at_start(golden, machine)),
      golden_machine_(subject.config()), run_(subject, golden, machine, all_pending(faults), true) {
    at_start(golden, golden_machine_).stop_timing();
}

void Lockstep::go_to(std::uint64_t moment) {
    const InstructionCount goal(moment);
    has_ended_ = has_ended_ || run_.advance(goal);
    const sim::Snapshot& start = golden_.checkpoints()[golden_.checkpoint_before(goal)].state;
    if (start.cpu.retired > golden_machine_.cpu().retired) {
        golden_machine_.restore(start);
        golden_machine_.stop_timing();
    }
    subject_.run(golden_machine_, {goal});
}

Lockstep::Step Lockstep::step() {
    const riscv::Variant isa = subject_.config().isa;
    Step step{begin_execution(golden_machine_, isa), begin_execution(machine_, isa), isa};
    const InstructionCount next(moment() + 1);
    has_ended_ = run_.advance(next);
    subject_.run(golden_machine_, {next});
    end_execution(golden_machine_, isa, step.golden);
    end_execution(machine_, isa, step.faulty);
    return step;
}

} // namespace upset::embedded
