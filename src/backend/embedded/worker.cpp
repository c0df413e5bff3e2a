#include "backend/embedded/worker.hpp"

#include "backend/embedded/hang.hpp"
#include "backend/embedded/rejoin.hpp"
#include "campaign/steps.hpp"

namespace upset::embedded {
namespace {

namespace step = campaign::step;

End decided_by(End end, std::string_view name) {
    end.result.decided_by = name;
    return end;
}

} // namespace

End Worker::run_plainly(const Golden& golden, std::span<const ArmedFault> faults) {
    machine_.restore(golden.checkpoints().front().state);
    FaultyRun run(subject_, golden, machine_, all_pending(faults), false);
    run.advance();
    return decided_by(run.end(), step::simulation);
}

End Worker::run(const Golden& golden, const Branch& branch) {
    go_to(golden, branch.moment.value());
    for (const Flip& flip : branch.flips) {
        apply(flip, machine_);
    }

    // Counters depend on the whole timing model, up to the end.
    const bool needs_only_values = !subject_.workload().counters;
    FaultyRun run(subject_, golden, machine_, branch.pending, needs_only_values);
    Rejoiner rejoiner(golden, machine_, run);
    const auto verdict = needs_only_values ? rejoiner.follow() : Rejoiner::Verdict::outlasts;
    if (verdict == Rejoiner::Verdict::rejoined) {
        return decided_by(rejoiner.foreseen_end(),
                          rejoiner.has_carried() ? step::carry : step::converge);
    }
    if (verdict == Rejoiner::Verdict::outlasts && hangs(golden, run)) {
        campaign::RunResult timeout;
        timeout.ending = campaign::Ending::time_limit;
        return decided_by(run.end_as(timeout, {}), step::hang);
    }
    return decided_by(run.end(), rejoiner.has_carried() ? step::carry : way_of_running(run));
}

void Worker::go_to(const Golden& golden, InstructionCount moment) {
    const sim::Snapshot* start = &golden.checkpoints()[golden.checkpoint_before(moment)].state;
    if (last_branch_ && last_branch_->cpu.retired > start->cpu.retired &&
        last_branch_->cpu.retired <= moment.value) {
        start = &*last_branch_;
    }
    machine_.restore(*start);
    if (machine_.cpu().retired < moment.value) {
        machine_.set_breakpoints(subject_.detector_addresses());
        subject_.run(machine_, {moment});
        last_branch_ = machine_.snapshot();
    }
}

/// Otherwise it takes the run to its end. Only runs that outlast the golden one pay for the search.
bool Worker::hangs(const Golden& golden, FaultyRun& run) {
    const std::uint64_t length = golden.summary().instructions;
    Probe probe = Probe::unknown;
    for (std::uint64_t moment = length + (length / 32);
         probe == Probe::unknown && !run.advance(InstructionCount(moment));
         moment = 2 * machine_.cpu().retired) {
        probe = run.has_faults_to_come() ? Probe::unknown : probe_for_hang(run, machine_);
    }
    return probe == Probe::hangs;
}

/// The step that had made the run cheapest by the time that it ended.
std::string_view Worker::way_of_running(const FaultyRun& run) {
    const sim::MemorySystem& memory = machine_.memory();
    if (memory.is_timed() || run.has_faults_to_come()) {
        return step::start_late;
    }
    return subject_.config().has_timing() && memory.is_disturbed() ? step::slice : step::hand_over;
}

} // namespace upset::embedded
