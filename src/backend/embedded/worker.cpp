#include "backend/embedded/worker.hpp"

#include "backend/embedded/difference.hpp"
#include "backend/embedded/hang.hpp"
#include "campaign/steps.hpp"

namespace upset::embedded {
namespace {

namespace step = campaign::step;

/// Comparisons that keep failing become rarer, down to one in this many checkpoints.
constexpr std::size_t longest_gap = 16;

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
    has_carried_ = false;
    // Counters depend on the whole timing model, up to the end.
    const bool needs_only_values = !subject_.workload().counters;
    FaultyRun run(subject_, golden, machine_, branch.pending, needs_only_values);
    if (auto end = needs_only_values ? rejoin(golden, run) : std::nullopt) {
        return *std::move(end);
    }
    return run_past_golden_end(golden, run);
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

/// Compares the run with the golden one at checkpoints. Returns nothing if it outlasts them.
std::optional<End> Worker::rejoin(const Golden& golden, FaultyRun& run) {
    const std::vector<Checkpoint>& checkpoints = golden.checkpoints();
    std::size_t failures = 0;
    std::size_t next = golden.checkpoint_before(InstructionCount(machine_.cpu().retired)) + 1;
    while (next < checkpoints.size()) {
        const sim::CpuState& golden_cpu = checkpoints[next].state.cpu;
        if (run.advance(InstructionCount(golden_cpu.retired))) {
            return simulated_end(run);
        }
        std::optional<Difference> difference;
        if (!run.has_faults_to_come() && machine_.cpu().idle_time == golden_cpu.idle_time) {
            difference = find_difference(machine_, golden, next);
        }
        if (!difference) {
            next += run.has_faults_to_come() ? 1 : std::min(1 + (failures++ / 2), longest_gap);
        } else if (difference->until == checkpoints.size() && !difference->in_output) {
            return decided_by(run.end_as(golden.summary().result,
                                         InstructionCount(golden.summary().instructions)),
                              has_carried_ ? step::carry : step::converge);
        } else if (difference->cannot_be_carried) {
            next = difference->until + 1;
        } else {
            carry(*difference, machine_, golden);
            has_carried_ = true;
            failures = 0;
            next = difference->until + 1;
        }
    }
    return std::nullopt;
}

/// Only runs that outlast the golden one pay for the search for a hang.
End Worker::run_past_golden_end(const Golden& golden, FaultyRun& run) {
    const std::uint64_t length = golden.summary().instructions;
    for (std::uint64_t moment = length + (length / 32); !run.advance(InstructionCount(moment));
         moment = machine_.cpu().retired + (length / 2) + 1) {
        const Probe probe =
            run.has_faults_to_come() ? Probe::unknown : probe_for_hang(run, machine_);
        if (probe == Probe::ended) {
            break;
        }
        if (probe == Probe::hangs) {
            campaign::RunResult timeout;
            timeout.ending = campaign::Ending::time_limit;
            return decided_by(run.end_as(timeout, {}), step::hang);
        }
    }
    return simulated_end(run);
}

/// Names the cheapest way in which the run was going when it ended.
End Worker::simulated_end(FaultyRun& run) {
    const sim::MemorySystem& memory = machine_.memory();
    if (has_carried_) {
        return decided_by(run.end(), step::carry);
    }
    if (memory.is_timed() || run.has_faults_to_come()) {
        return decided_by(run.end(), step::start_late);
    }
    return decided_by(run.end(), subject_.config().has_timing() && memory.is_disturbed()
                                     ? step::slice
                                     : step::hand_over);
}

} // namespace upset::embedded
