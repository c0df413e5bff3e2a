#include "backend/embedded/window.hpp"

#include "backend/embedded/injector.hpp"
#include "campaign/window.hpp"
#include "sim/isa/riscv.hpp"

namespace upset::embedded {
namespace {

using campaign::TimeSpan;

/// The end of the run, if the trigger never fires.
std::uint64_t moment_of(const fault::Trigger& trigger, const Subject& subject, const Golden& golden,
                        sim::Machine& machine) {
    const ArmedFault armed =
        arm({{{"pc", ""}, {fault::Kind::flip, 1}, trigger, {}}}, subject).front();
    machine.restore(golden.checkpoints().front().state);
    if (armed.clock != fault::Clock::visit) {
        sim::Deadline deadline;
        tighten(deadline, armed.clock, armed.count);
        machine.set_breakpoints({});
        subject.run(machine, deadline);
        return moment_on(subject.clock(), machine);
    }
    machine.set_breakpoints({armed.trigger_pc});
    for (std::uint64_t visits = 1;
         subject.run(machine, {}) == sim::Stop::breakpoint && visits < armed.count; ++visits) {
        machine.step();
    }
    return moment_on(subject.clock(), machine);
}

/// From each entry to its return, with whatever the function calls.
std::vector<TimeSpan> spans_in(VirtualAddress function, const Subject& subject,
                               const Golden& golden, sim::Machine& machine) {
    const sim::CpuState& cpu = machine.cpu();
    std::vector<TimeSpan> spans;
    std::vector<std::uint64_t> breakpoints{function.value};
    bool is_inside = false;
    std::uint64_t back = 0;
    std::uint64_t stack = 0;
    machine.restore(golden.checkpoints().front().state);
    machine.set_breakpoints(breakpoints);
    while (subject.run(machine, {}) == sim::Stop::breakpoint) {
        const std::uint64_t now = moment_on(subject.clock(), machine);
        if (is_inside && cpu.pc == back && cpu.registers[sim::riscv::stack_pointer] >= stack) {
            spans.back().to = now;
            is_inside = false;
        }
        if (!is_inside && cpu.pc == function.value) {
            is_inside = true;
            back = cpu.registers[sim::riscv::return_address];
            stack = cpu.registers[sim::riscv::stack_pointer];
            spans.push_back({now, golden.summary().duration});
            if (std::ranges::find(breakpoints, back) == breakpoints.end()) {
                breakpoints.push_back(back);
                machine.set_breakpoints(breakpoints);
            }
        }
        machine.step();
    }
    return spans;
}

} // namespace

std::vector<TimeSpan> spans_of(const campaign::Window& window, const Subject& subject,
                               const Golden& golden, sim::Machine& machine) {
    return campaign::spans_of(window, golden.summary(), subject.clock(),
                              {[&](const fault::Trigger& trigger) {
                                   return moment_of(trigger, subject, golden, machine);
                               },
                               [&](const std::string& name) {
                                   return spans_in(subject.locate(name), subject, golden, machine);
                               }});
}

} // namespace upset::embedded
