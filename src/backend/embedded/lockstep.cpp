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
    execution.has_retired = machine.cpu().retired != execution.before.retired;
    if (machine.has_ended()) {
        return;
    }
    execution.next_pc = machine.cpu().pc;
    const sim::board::Board* board = machine.process().board();
    if (!execution.has_retired && board != nullptr) {
        const std::uint64_t cause = board->registers().peek(sim::board::Csr::cause);
        if (cause >> (isa.is_narrow ? 31 : 63) != 0) {
            execution.interrupt = cause & 0xffU;
            execution.bits.reset();
            execution.operation = {};
        }
    } else if (execution.has_retired) {
        execution.result = execution.operation.writes() != 0
                               ? register_value(machine.cpu(), execution.operation.destination, isa)
                               : 0;
    }
}

std::string text_of(const Lockstep::Execution& execution, riscv::Variant isa) {
    return execution.interrupt ? fmt::format("(takes interrupt {})", *execution.interrupt)
                               : text_of(execution.bits, execution.before.pc, isa);
}

Scene scene_at(const sim::CpuState& cpu, std::string instruction, riscv::Variant isa) {
    return {cpu.retired,
            cpu.pc,
            std::move(instruction),
            {},
            isa.is_privileged ? std::optional(cpu.guest_time()) : std::nullopt};
}

} // namespace

sim::Machine& at_start(const Golden& golden, sim::Machine& machine) {
    machine.restore(golden.checkpoints().front().state);
    return machine;
}

Scene scene_of(sim::Machine& machine, riscv::Variant isa) {
    const sim::CpuState& cpu = machine.cpu();
    return scene_at(cpu, text_of(peek_instruction(machine.memory(), cpu.pc), cpu.pc, isa), isa);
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

bool Lockstep::Step::differs() const {
    return faulty.bits != golden.bits || faulty.result != golden.result || wrong_operands() != 0 ||
           parts();
}

Scene Lockstep::Step::scene() const {
    const std::uint64_t pc = faulty.before.pc;
    Scene scene = scene_at(faulty.before, text_of(faulty, isa), isa);
    if (pc != golden.before.pc || faulty.bits != golden.bits) {
        scene.remarks.push_back(
            fmt::format("the golden run has {:#x}: {}", golden.before.pc, text_of(golden, isa)));
        return scene;
    }
    for (sim::RegisterSet rest = wrong_operands(); rest != 0; rest &= rest - 1) {
        const auto index = static_cast<sim::Register>(std::countr_zero(rest));
        scene.remarks.push_back(fmt::format("{} is {:#x}, not {:#x}", riscv::register_name(index),
                                            register_value(faulty.before, index, isa),
                                            register_value(golden.before, index, isa)));
    }
    if (faulty.has_retired && golden.has_retired && faulty.next_pc &&
        faulty.result != golden.result) {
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
    // A trap or an interrupt takes guest time too, so it is a step of its own.
    has_ended_ = run_.advance_to_time(machine_.cpu().guest_time() + 1);
    subject_.run(golden_machine_, {.guest_time = golden_machine_.cpu().guest_time() + 1});
    end_execution(golden_machine_, isa, step.golden);
    end_execution(machine_, isa, step.faulty);
    return step;
}

} // namespace upset::embedded
