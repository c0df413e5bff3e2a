#include "backend/embedded/window.hpp"

#include "backend/embedded/injector.hpp"
#include "backend/embedded/peek.hpp"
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

/// A call of the function that has not returned.
struct Activation {
    std::uint64_t back;
    std::uint64_t stack;
    bool is_in_handler;
};

/// From each entry to its return, with whatever the function calls or is interrupted by. Firmware
/// can be in it on several stacks at once, and its handlers return by `mret`.
std::vector<TimeSpan> spans_in(VirtualAddress function, const Subject& subject,
                               const Golden& golden, sim::Machine& machine) {
    const sim::CpuState& cpu = machine.cpu();
    const bool is_firmware = subject.board() != nullptr;
    const auto address_in = [&](sim::Register index) {
        return register_value(cpu, index, subject.config().isa);
    };
    const auto is_in_handler = [&] {
        return is_firmware && machine.process().board()->is_in_handler();
    };
    const auto has_returned = [&](const Activation& call) {
        const std::uint64_t stack = address_in(sim::riscv::stack_pointer);
        return (cpu.pc == call.back && (is_firmware ? stack == call.stack : stack >= call.stack)) ||
               (call.is_in_handler && !is_in_handler());
    };
    std::vector<TimeSpan> spans;
    std::vector<Activation> calls;
    std::vector<std::uint64_t> breakpoints{function.value};
    machine.restore(golden.checkpoints().front().state);
    machine.set_breakpoints(breakpoints);
    // No breakpoint tells where a handler returns to, so it is taken in single steps.
    while (std::ranges::any_of(calls, &Activation::is_in_handler)
               ? !machine.has_ended()
               : subject.run(machine, {}) == sim::Stop::breakpoint) {
        const std::uint64_t now = moment_on(subject.clock(), machine);
        if (std::erase_if(calls, has_returned) != 0 && calls.empty()) {
            spans.back().to = now;
        }
        const Activation call{address_in(sim::riscv::return_address),
                              address_in(sim::riscv::stack_pointer), is_in_handler()};
        // A loop can lead back to the entry.
        const bool is_new = calls.empty() || (is_firmware && calls.back().stack != call.stack);
        if (cpu.pc == function.value && is_new) {
            if (calls.empty()) {
                spans.push_back({now, golden.summary().duration});
            }
            calls.push_back(call);
            if (std::ranges::find(breakpoints, call.back) == breakpoints.end()) {
                breakpoints.push_back(call.back);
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
