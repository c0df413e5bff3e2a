#include "backend/embedded/rejoin.hpp"

#include "backend/embedded/hang.hpp"

namespace upset::embedded {
namespace {

/// Comparisons that keep failing become rarer, down to one in this many checkpoints.
constexpr std::size_t longest_gap = 48;
/// A search interprets, which is some 30 times as slow, this share of an interval to each side. It
/// is widest soon after the fault, when most runs come back.
constexpr std::uint64_t first_search_share = 64;
constexpr std::uint64_t later_search_share = 512;
constexpr std::size_t wide_searches = 2;
constexpr std::uint64_t most_comparisons = 3;

std::size_t gap_after(std::size_t failures) {
    return std::min(1 + (failures * failures / 4), longest_gap);
}

/// The golden outputs with each one's start replaced by what the run has written so far.
std::optional<std::vector<campaign::Output>> continued_outputs(const sim::Platform& process,
                                                               const Golden& golden) {
    std::vector<campaign::Output> outputs = golden.summary().result.outputs;
    for (sim::WrittenFile& file : process.outputs()) {
        const auto output = std::ranges::find(outputs, file.name, &campaign::Output::name);
        if (output == outputs.end() || output->bytes->size() < file.bytes.size()) {
            return std::nullopt;
        }
        if (!output->bytes->starts_with(file.bytes)) {
            file.bytes.append(*output->bytes, file.bytes.size());
            output->bytes = std::make_shared<const std::string>(std::move(file.bytes));
        }
    }
    return outputs;
}

} // namespace

Rejoiner::Verdict Rejoiner::follow() {
    const std::size_t count = golden_.checkpoints().size();
    std::size_t next = golden_.checkpoint_before(InstructionCount(machine_.cpu().retired)) + 1;
    while (next < count) {
        const std::optional<Difference> difference =
            keeps_time(golden_, next) ? meet_in_time(next) : meet(next);
        if (!difference && !has_ended_ && may_spin(next)) {
            const Probe probe = probe_for_hang(run_, machine_, golden_);
            if (probe == Probe::hangs || probe == Probe::skipped) {
                return probe == Probe::hangs ? Verdict::hangs : Verdict::spins;
            }
            has_ended_ = probe == Probe::ended;
        }
        if (has_ended_) {
            return Verdict::ended;
        }
        if (!difference) {
            next += run_.has_events_to_come() ? 1 : gap_after(failures_++);
            continue;
        }
        if (difference->until == count && foresee_end(*difference, next)) {
            return Verdict::rejoined;
        }
        if (difference->until < count && !difference->cannot_be_carried) {
            carry(*difference, machine_, golden_, next);
            has_carried_ = true;
            failures_ = 0;
        }
        next = difference->until + 1;
    }
    return Verdict::outlasts;
}

/// A fault often changes how many instructions some work takes, so the run is compared at each
/// visit of the checkpoint's pc near the expected count. Any visit that fits will do.
std::optional<Difference> Rejoiner::meet(std::size_t checkpoint) {
    const std::vector<Checkpoint>& checkpoints = golden_.checkpoints();
    const sim::CpuState& goal = checkpoints[checkpoint].state.cpu;
    const std::uint64_t interval = goal.retired - checkpoints[checkpoint - 1].state.cpu.retired;
    const std::uint64_t expected = goal.retired + lag_;
    const std::uint64_t share = failures_ < wide_searches ? first_search_share : later_search_share;
    const std::uint64_t reach = std::min(expected, 32 + (interval / share));
    has_ended_ = run_.advance(InstructionCount(expected - reach));
    if (has_ended_ || run_.has_events_to_come()) {
        return std::nullopt;
    }

    std::optional<Difference> difference;
    std::uint64_t comparisons = 0;
    run_.pause_at(goal.pc);
    while (!has_ended_ && !run_.has_events_to_come()) {
        const sim::CpuState& cpu = machine_.cpu();
        if (may_match(machine_, checkpoints[checkpoint]) &&
            (cpu.retired == expected || ++comparisons <= most_comparisons)) {
            difference = find_difference(machine_, golden_, checkpoint);
        }
        if (difference || cpu.retired >= expected + reach) {
            break;
        }
        has_ended_ = run_.advance(InstructionCount(expected + reach));
    }
    run_.pause_at(std::nullopt);
    if (difference) {
        lag_ = static_cast<std::int64_t>(machine_.cpu().retired - goal.retired);
    }
    return difference;
}

/// A timer brings a run back in step with the golden one's time, whatever its count.
std::optional<Difference> Rejoiner::meet_in_time(std::size_t checkpoint) {
    const Checkpoint& goal = golden_.checkpoints()[checkpoint];
    has_ended_ = run_.advance_to_time(goal.state.cpu.guest_time());
    if (has_ended_ || run_.has_events_to_come() || !may_match(machine_, goal)) {
        return std::nullopt;
    }
    lag_ = static_cast<std::int64_t>(machine_.cpu().retired - goal.state.cpu.retired);
    return find_difference(machine_, golden_, checkpoint);
}

/// A failed assertion mostly turns interrupts off, and a task that spins lets nothing sleep.
bool Rejoiner::may_spin(std::size_t checkpoint) {
    const sim::board::Board* board = machine_.process().board();
    if (board == nullptr || run_.has_events_to_come()) {
        return false;
    }
    const std::vector<Checkpoint>& checkpoints = golden_.checkpoints();
    const sim::Snapshot& state = checkpoints[checkpoint].state;
    const std::uint64_t interval =
        state.cpu.retired - checkpoints[checkpoint - 1].state.cpu.retired;
    return (!board->may_be_interrupted() && state.process.board()->may_be_interrupted()) ||
           machine_.cpu().retired > state.cpu.retired + interval;
}

/// Wrong output stays as it is, provided that the golden run only appends to it from here on.
bool Rejoiner::foresee_end(const Difference& difference, std::size_t checkpoint) {
    campaign::RunResult result = golden_.summary().result;
    if (difference.in_output) {
        const sim::Platform& now = golden_.checkpoints()[checkpoint].state.process;
        const sim::Platform& last = golden_.final_process();
        if (now.read_backs() != last.read_backs() || now.rewrites() != last.rewrites()) {
            return false;
        }
        auto outputs = continued_outputs(machine_.process(), golden_);
        if (!outputs) {
            return false;
        }
        result.outputs = *std::move(outputs);
    }
    foreseen_ = run_.end_as_golden(std::move(result), golden_.checkpoints()[checkpoint].state);
    return true;
}

} // namespace upset::embedded
