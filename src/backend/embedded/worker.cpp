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

End Worker::run_plainly(const Golden& golden, std::span<const ArmedFault> faults,
                        std::optional<Cutoff> cutoff) {
    const sim::Snapshot& start = golden.checkpoints().front().state;
    machine_.restore(start);
    FaultyRun run(subject_, golden, machine_, all_pending(faults), false);
    prepare(run, start, cutoff);
    run.advance();
    return decided_by(run.end(), step::simulation);
}

End Worker::run(const Golden& golden, const Branch& branch) {
    const campaign::Workload& workload = subject_.workload();
    const sim::Snapshot& start = go_to(golden, branch.moment.value());
    const bool takes_shortcuts = workload.acceleration == campaign::Acceleration::exact;
    FaultyRun run(subject_, golden, machine_, branch.pending,
                  takes_shortcuts && subject_.needs_only_values());
    prepare(run, start, branch.cutoff);
    for (const Flip& flip : branch.flips) {
        run.apply(flip);
    }
    if (takes_shortcuts) {
        return run_with_shortcuts(golden, run);
    }
    run.advance();
    return decided_by(run.end(), step::start_late);
}

void Worker::prepare(FaultyRun& run, const sim::Snapshot& start, std::optional<Cutoff> cutoff) {
    run.cut_off_at(cutoff);
    if (subject_.workload().observer == campaign::Observer::timed_program_flow) {
        if (!golden_machine_) {
            golden_machine_ = std::make_unique<sim::Machine>(subject_.config());
        }
        golden_machine_->restore(start);
        run.compare_timing(*golden_machine_);
    }
}

End Worker::run_with_shortcuts(const Golden& golden, FaultyRun& run) {
    const bool needs_only_values = subject_.needs_only_values();
    if (needs_only_values && fades(run)) {
        End end = golden_end(subject_, golden);
        end.first_injection = run.first_injection();
        return decided_by(std::move(end), step::converge);
    }
    Rejoiner rejoiner(golden, machine_, run);
    const auto verdict = needs_only_values ? rejoiner.follow() : Rejoiner::Verdict::outlasts;
    if (verdict == Rejoiner::Verdict::rejoined) {
        return decided_by(rejoiner.foreseen_end(),
                          rejoiner.has_carried() ? step::carry : step::converge);
    }
    // Only runs that outlast the golden one pay for the search.
    const std::uint64_t length = golden.summary().instructions;
    if (verdict == Rejoiner::Verdict::hangs ||
        (verdict == Rejoiner::Verdict::spins && hangs(run, machine_, golden, 0)) ||
        (verdict == Rejoiner::Verdict::outlasts &&
         hangs(run, machine_, golden, length + (length / 32)))) {
        campaign::RunResult timeout;
        timeout.ending = campaign::Ending::time_limit;
        return decided_by(run.end_as(timeout, {}), step::hang);
    }
    return decided_by(run.end(), rejoiner.has_carried() ? step::carry : way_of_running(run));
}

/// What a pipeline reads on a wrong path is often gone with it.
bool Worker::fades(FaultyRun& run) {
    constexpr std::uint64_t stretch = 64;
    constexpr int most_stretches = 8;
    for (int count = 0; count < most_stretches && machine_.pipeline() != nullptr; ++count) {
        if (run.advance(InstructionCount(machine_.cpu().retired + stretch))) {
            return false;
        }
        if (run.has_faded()) {
            return true;
        }
    }
    return false;
}

const sim::Snapshot& Worker::go_to(const Golden& golden, sim::Position moment) {
    const sim::Snapshot* start =
        &golden.checkpoints()[golden.checkpoint_before(moment.instruction)].state;
    if (last_branch_ && start->position() < last_branch_->position() &&
        !(moment < last_branch_->position())) {
        start = &*last_branch_;
    }
    machine_.restore(*start);
    if (start->position() == moment) {
        return *start;
    }
    machine_.set_breakpoints(subject_.watched_addresses());
    subject_.run(machine_, {.cycle = moment.cycle});
    subject_.run(machine_, {moment.instruction});
    return last_branch_.emplace(machine_.snapshot());
}

/// The step that had made the run cheapest by the time that it ended.
std::string_view Worker::way_of_running(const FaultyRun& run) {
    const sim::MemorySystem& memory = machine_.memory();
    if (memory.is_timed() || run.has_events_to_come()) {
        return step::start_late;
    }
    return subject_.config().has_timing() && memory.is_disturbed() ? step::slice : step::hand_over;
}

} // namespace upset::embedded
