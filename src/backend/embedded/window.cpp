#include "backend/embedded/window.hpp"

#include "backend/embedded/injector.hpp"
#include "common/error.hpp"
#include "fault/syntax.hpp"
#include "sim/isa/riscv.hpp"

#include <fmt/core.h>

namespace upset::embedded {
namespace {

using campaign::TimeSpan;

/// The end of the run, if the trigger never fires.
std::uint64_t moment_of(const fault::Trigger& trigger, const Subject& subject, const Golden& golden,
                        sim::Machine& machine) {
    const ArmedFault armed =
        arm({{{"pc", ""}, {fault::Kind::flip, 1}, trigger, {}}}, subject).front();
    if (armed.clock == subject.clock()) {
        return std::min(armed.count, golden.summary().duration);
    }
    machine.restore(golden.checkpoints().front().state);
    if (armed.clock != fault::Clock::visit) {
        sim::Deadline deadline;
        tighten(deadline, armed.clock, armed.count);
        machine.set_breakpoints({});
        subject.run(machine, deadline);
        return moment_on(subject.clock(), machine);
    }
    if (armed.count == fault::Trigger::each_visit) {
        throw InputError(fmt::format("'{}' is no single moment; give the window one visit, as #1",
                                     fault::to_string(trigger)));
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
    if (const auto* function = std::get_if<campaign::FunctionWindow>(&window)) {
        auto spans = spans_in(subject.locate(function->name), subject, golden, machine);
        if (spans.empty()) {
            throw InputError(
                fmt::format("the golden run never enters '{}'; name a function that it "
                            "calls, and that is not inlined",
                            function->name));
        }
        return spans;
    }
    const auto& [from, to] = std::get<campaign::TriggerWindow>(window);
    const TimeSpan span{from ? moment_of(*from, subject, golden, machine) : 0,
                        to ? moment_of(*to, subject, golden, machine) : golden.summary().duration};
    if (span.from >= span.to) {
        throw InputError(fmt::format("the window covers nothing of the golden run, which has {} "
                                     "instructions{}; let it start "
                                     "before its own end and the run's",
                                     golden.summary().instructions,
                                     subject.config().has_timing()
                                         ? fmt::format(" in {} cycles", golden.summary().duration)
                                         : ""));
    }
    return {span};
}

} // namespace upset::embedded
