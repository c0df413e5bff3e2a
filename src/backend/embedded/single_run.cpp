#include "backend/embedded/counters.hpp"
#include "backend/embedded/ending.hpp"
#include "backend/embedded/faulty_run.hpp"

#include <fmt/core.h>

namespace upset::embedded {
namespace {

using campaign::Ending;

campaign::RunResult run_without_faults(const Subject& subject, sim::Machine& machine) {
    subject.start(machine);
    machine.process().pass_streams_through();
    std::vector<std::uint64_t> detectors = subject.watched_addresses();
    std::erase_if(detectors, [&](std::uint64_t pc) { return subject.correctors().contains(pc); });
    machine.set_breakpoints(std::move(detectors));
    constexpr std::uint64_t stretch = 50'000'000;
    const std::uint64_t limit = subject.workload().max_instructions;
    sim::Stop stop = sim::Stop::deadline;
    while (stop == sim::Stop::deadline) {
        if (machine.cpu().retired >= limit) {
            refuse_endless_run(subject);
        }
        stop = subject.run(machine,
                           {InstructionCount(std::min(machine.cpu().retired + stretch, limit))});
        require_progress(machine, subject);
    }
    return ending_of(machine, subject, stop == sim::Stop::breakpoint);
}

campaign::RunResult run_with_faults(const Subject& subject, sim::Machine& machine,
                                    const campaign::FaultList& faults) {
    const std::vector<ArmedFault> armed = arm(faults, subject);
    const Golden golden(subject, machine);
    machine.restore(golden.checkpoints().front().state);
    machine.process().pass_streams_through();
    FaultyRun run(subject, golden, machine, all_pending(armed), false);
    run.advance();
    return run.end().complete();
}

std::string remark_on(const campaign::RunResult& result, const Subject& subject,
                      sim::Machine& machine) {
    std::string remark;
    if (result.ending == Ending::detector && !machine.has_ended()) {
        remark = fmt::format("it reaches the detector '{}'", result.detector);
    } else {
        remark =
            machine.has_ended() ? explain_ending(machine, subject) : "it passes the time limit";
    }
    if (const std::string lacking = machine.process().missing_feature();
        !lacking.empty() && (subject.board() == nullptr || !remark.empty() || result.code != 0)) {
        remark += fmt::format("{}it needs {}, which the simulator lacks",
                              remark.empty() ? "" : "; ", lacking);
    }
    return remark.empty() ? remark : subject.program().path() + ": " + remark;
}

} // namespace

SingleRunResult simulate(const campaign::Workload& workload, const MachineChoice& choice,
                         const SingleRun& run) {
    const Subject subject(workload, choice);
    sim::Machine machine(subject.config());
    if (run.measure) {
        machine.count_instruction_classes();
    }
    SingleRunResult single;
    single.result = run.faults.empty() ? run_without_faults(subject, machine)
                                       : run_with_faults(subject, machine, run.faults);
    single.result.outputs.clear();
    if (run.faults.empty() || run.files_folder) {
        machine.process().save_files(run.files_folder);
    }
    single.remark = remark_on(single.result, subject, machine);
    single.instructions = machine.cpu().retired;
    single.cycles = machine.cycles().value;
    if (run.measure) {
        single.counters = counters_of(machine);
        single.figures = figures_of(machine);
    }
    return single;
}

} // namespace upset::embedded
