#include "backend/embedded/hang.hpp"

namespace upset::embedded {
namespace {

constexpr unsigned most_visits = 128;
constexpr std::uint64_t longest_period = 10'000;
/// Instructions between two probes, enough for a short handler.
constexpr std::uint64_t least_gap = 512;
/// Fewer instructions take less time than a probe.
constexpr std::uint64_t least_skip = 16'384;

bool is_alike(const sim::CpuState& a, const sim::CpuState& b) {
    return a.same_control_state(b) && a.differing_registers(b) == 0;
}

/// Otherwise the state of a pipeline matters too, and is not compared.
bool is_settled(sim::Machine& machine) {
    return machine.is_consistent() &&
           (machine.pipeline() == nullptr || !machine.memory().is_disturbed());
}

/// Time is the only other state, and without a read of the clock nothing depends on it.
Probe confirm(FaultyRun& run, sim::Machine& machine, const Golden& golden, std::uint64_t period) {
    const sim::Snapshot before = machine.snapshot();
    const std::uint64_t clock_reads = machine.clock_reads();
    machine.take_earliest_event();
    if (run.advance(InstructionCount(before.cpu.retired + period))) {
        return Probe::ended;
    }
    // A loop may enable interrupts for only a part of each round.
    const std::uint64_t event = machine.take_earliest_event();
    const bool repeats = !run.has_events_to_come() && is_alike(machine.cpu(), before.cpu) &&
                         machine.clock_reads() == clock_reads && is_settled(machine) &&
                         machine.process() == before.process &&
                         machine.memory().equals(before.memory);
    if (!repeats) {
        return Probe::unknown;
    }
    if (event >= golden.time_limit()) {
        return Probe::hangs;
    }
    // Something will come from outside, and the rounds until then change only the time.
    sim::CpuState& cpu = machine.cpu();
    if (!machine.memory().is_timed() && !machine.counts_instruction_classes() &&
        event > cpu.guest_time()) {
        const std::uint64_t rounds =
            (event - cpu.guest_time() - 1) / (cpu.guest_time() - before.cpu.guest_time());
        cpu.retired += rounds * period;
        cpu.idle_time += rounds * (cpu.idle_time - before.cpu.idle_time);
        return rounds * period > least_skip ? Probe::skipped : Probe::unknown;
    }
    return Probe::unknown;
}

} // namespace

Probe probe_for_hang(FaultyRun& run, sim::Machine& machine, const Golden& golden) {
    if (!is_settled(machine)) {
        return Probe::unknown;
    }
    const sim::CpuState start = machine.cpu();
    const InstructionCount limit(start.retired + longest_period);
    run.pause_at(start.pc);
    bool has_come_back = false;
    for (unsigned visits = 0;
         visits < most_visits && !has_come_back && machine.cpu().retired < limit.value; ++visits) {
        if (run.advance(limit)) {
            return Probe::ended;
        }
        has_come_back = machine.cpu().retired > start.retired && is_alike(machine.cpu(), start);
    }
    run.pause_at(std::nullopt);
    return has_come_back && is_settled(machine)
               ? confirm(run, machine, golden, machine.cpu().retired - start.retired)
               : Probe::unknown;
}

/// A loop that was there before an interrupt is likely to be back soon after it. A probe that comes
/// too early is costly, so the gap shrinks slowly.
bool hangs(FaultyRun& run, sim::Machine& machine, const Golden& golden, std::uint64_t moment) {
    std::uint64_t gap = std::max(least_gap, moment - std::min(moment, machine.cpu().retired));
    Probe probe = Probe::unknown;
    while (probe != Probe::hangs && probe != Probe::ended &&
           !run.advance(InstructionCount(moment))) {
        probe = run.has_events_to_come() ? Probe::unknown : probe_for_hang(run, machine, golden);
        gap =
            probe == Probe::skipped ? std::clamp(gap - (gap / 64), least_gap, least_skip) : 2 * gap;
        moment = machine.cpu().retired + gap;
    }
    return probe == Probe::hangs;
}

} // namespace upset::embedded
