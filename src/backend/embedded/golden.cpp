#include "backend/embedded/golden.hpp"

#include "backend/embedded/counters.hpp"
#include "backend/embedded/ending.hpp"
#include "backend/embedded/injector.hpp"
#include "backend/embedded/task_watch.hpp"
#include "common/error.hpp"

#include <fmt/core.h>

namespace upset::embedded {
namespace {

constexpr std::uint64_t first_interval = 8192;
/// A run can converge only at a checkpoint, but each costs a copy of what has changed.
constexpr std::size_t most_checkpoints = 512;
constexpr std::uint64_t checkpoint_memory = std::uint64_t{512} << 20;
constexpr std::uint64_t output_slack = 1 << 20;

/// Notes how each register is first used after a checkpoint.
class FirstUses final : public sim::RegisterObserver {
public:
    FirstUses(sim::Machine& machine, std::vector<Checkpoint>& checkpoints)
        : machine_(machine), checkpoints_(checkpoints) {
        machine.observe_registers(this);
    }
    ~FirstUses() override { machine_.observe_registers(nullptr); }
    FirstUses(const FirstUses&) = delete;
    FirstUses& operator=(const FirstUses&) = delete;

    void used(sim::RegisterSet read, sim::RegisterSet written) override {
        sim::RegisterSet& unused = machine_.watched_registers();
        checkpoints_.back().read_first |= read & unused;
        checkpoints_.back().written_first |= written & ~read & unused;
        unused &= ~(read | written);
    }

private:
    sim::Machine& machine_;
    std::vector<Checkpoint>& checkpoints_;
};

std::uint64_t scaled(std::uint64_t value, double factor) {
    const double product = static_cast<double>(value) * factor;
    return product < 0x1p63 ? std::max(value, static_cast<std::uint64_t>(product))
                            : sim::Deadline::never - 1;
}

void require_proper_end(sim::Machine& machine, const Subject& subject) {
    require_no_missing_feature(machine, subject);
    require_no_open_exception(machine, subject);
    if (const std::string reason = explain_ending(machine, subject); !reason.empty()) {
        throw InputError(fmt::format("the program fails without any fault: {}; check its "
                                     "arguments and inputs with `upset sim`",
                                     reason));
    }
}

} // namespace

Golden::Golden(const Subject& subject, sim::Machine& machine) {
    const auto host = subject.start(machine);
    std::optional<sim::Snapshot> start;
    if (machine.pipeline() != nullptr) {
        start = machine.snapshot();
        machine.stop_timing();
    }
    record(subject, machine);
    host->seal();
    require_proper_end(machine, subject);
    if (start) {
        add_pipeline_states(subject, machine, *start);
    }

    const sim::Platform& process = final_process_.emplace(machine.process());
    summary_.result.code = process.termination().value().code;
    summary_.result.outputs = outputs_of(process);
    require_something_to_judge(subject, summary_.result.outputs);
    if (subject.workload().counters) {
        summary_.result.counters = counters_of(machine);
    }
    summary_.only_appends = process.rewrites() == 0;
    attribution_.emplace(subject, machine);
    summary_.instructions = machine.cpu().retired;
    summary_.duration = moment_on(subject.clock(), machine);
    for (auto& [name, digest] : host->digests()) {
        summary_.inputs.push_back({std::move(name), std::move(digest)});
    }
    const double factor = subject.workload().timeout_factor;
    guest_time_ = machine.cpu().guest_time();
    clock_reads_ = machine.clock_reads();
    time_limit_ = scaled(guest_time_, factor);
    if (subject.board() != nullptr && subject.board()->config.watchdog) {
        // A hang at the last moment must still be able to meet it.
        time_limit_ =
            std::min(fault::later_by(time_limit_, subject.board()->config.watchdog->timeout),
                     sim::Deadline::never - 1);
    }
    output_limit_ = fault::later_by(scaled(process.peak_output_size(), factor), output_slack);
    if (subject.board() != nullptr) {
        curves_ = study_tasks(subject, checkpoints_, machine);
        summary_.result.timing.emplace();
    }
    index_accesses();
}

void Golden::record(const Subject& subject, sim::Machine& machine) {
    const std::uint64_t limit = subject.workload().max_instructions;
    const FirstUses first_uses(machine, checkpoints_);
    sim::Footprint footprint(subject.config().memory.size);
    machine.set_breakpoints(subject.watched_addresses());

    std::uint64_t interval = first_interval;
    sim::Stop stop = sim::Stop::deadline;
    while (stop == sim::Stop::deadline) {
        if (machine.cpu().retired >= limit) {
            require_no_open_exception(machine, subject);
            refuse_endless_run(subject);
        }
        if (checkpoints_.size() % 2 == 0 &&
            (checkpoints_.size() == most_checkpoints || takes_too_much_memory())) {
            thin();
            interval *= 2;
        }
        checkpoints_.push_back({machine.snapshot()});
        machine.watched_registers() = ~sim::RegisterSet{0};
        machine.memory().record(&footprint);
        stop = subject.run(machine,
                           {InstructionCount(std::min(machine.cpu().retired + interval, limit))});
        machine.memory().record(nullptr);
        checkpoints_.back().accessed = footprint.take();
        if (subject.board() != nullptr) {
            require_no_missing_feature(machine, subject);
            require_progress(machine, subject);
        }
    }
    if (stop == sim::Stop::breakpoint && subject.correctors().contains(machine.cpu().pc)) {
        throw InputError(
            fmt::format("the program reaches the corrector '{}' without any fault; name "
                        "a symbol that only a recovery leads to",
                        subject.correctors().at(machine.cpu().pc)));
    }
    if (stop == sim::Stop::breakpoint) {
        throw InputError(
            fmt::format("the program reaches the detector '{}' without any fault; name "
                        "a symbol that only a detected error leads to",
                        subject.detectors().at(machine.cpu().pc)));
    }
}

/// A pipeline accesses lines long before their instructions retire, so it cannot tell what is used
/// after a checkpoint. A pass without it has, and this one goes through the same checkpoints.
void Golden::add_pipeline_states(const Subject& subject, sim::Machine& machine,
                                 const sim::Snapshot& start) {
    sim::Footprint footprint(subject.config().memory.size);
    machine.restore(start);
    machine.set_breakpoints({});
    machine.memory().record(&footprint);
    for (Checkpoint& checkpoint : checkpoints_) {
        subject.run(machine, {InstructionCount(checkpoint.state.cpu.retired)});
        checkpoint.state = machine.snapshot();
    }
    subject.run(machine, {});
    machine.memory().record(nullptr);
    speculated_ = footprint.take();
}

/// Joins each pair of intervals.
void Golden::thin() {
    std::vector<Checkpoint> kept;
    for (std::size_t index = 0; index < checkpoints_.size(); index += 2) {
        Checkpoint& first = kept.emplace_back(std::move(checkpoints_[index]));
        const Checkpoint& second = checkpoints_[index + 1];
        const sim::RegisterSet unused = ~(first.read_first | first.written_first);
        first.read_first |= second.read_first & unused;
        first.written_first |= second.written_first & unused;

        std::unordered_map<std::uint64_t, std::uint64_t> joined;
        for (const auto& accessed : {first.accessed, second.accessed}) {
            for (const auto [frame, lines] : accessed) {
                joined[frame] |= lines;
            }
        }
        first.accessed.clear();
        for (const auto& [frame, lines] : joined) {
            first.accessed.push_back({frame, lines});
        }
    }
    checkpoints_ = std::move(kept);
}

/// A checkpoint holds at most the pages that were accessed since the one before. One copy of each
/// page is the guest's own memory, and does not count.
bool Golden::takes_too_much_memory() const {
    std::uint64_t pages = 0;
    std::uint64_t largest = 0;
    for (const Checkpoint& checkpoint : checkpoints_) {
        pages += checkpoint.accessed.size();
        largest = std::max<std::uint64_t>(largest, checkpoint.accessed.size());
    }
    return checkpoints_.size() > 2 && (pages - largest) * sim::page_size > checkpoint_memory;
}

void Golden::index_accesses() {
    for (std::size_t index = 0; index < checkpoints_.size(); ++index) {
        for (const auto [frame, lines] : std::exchange(checkpoints_[index].accessed, {})) {
            accesses_[frame].push_back({index, lines});
        }
    }
}

std::size_t Golden::checkpoint_before(InstructionCount moment) const {
    const auto after = std::ranges::upper_bound(
        checkpoints_, moment.value, {}, [](const Checkpoint& c) { return c.state.cpu.retired; });
    return after - checkpoints_.begin() - 1;
}

std::size_t Golden::next_access(sim::FrameLines lines, std::size_t from) const {
    if (const auto found = accesses_.find(lines.frame); found != accesses_.end()) {
        const std::vector<Access>& accesses = found->second;
        for (auto access = std::ranges::lower_bound(accesses, from, {}, &Access::checkpoint);
             access != accesses.end(); ++access) {
            if ((access->lines & lines.lines) != 0) {
                return access->checkpoint;
            }
        }
    }
    return checkpoints_.size();
}

std::vector<sim::PhysicalLine> Golden::touched_lines() const {
    std::unordered_map<std::uint64_t, std::uint64_t> frames;
    for (const auto [frame, lines] : speculated_) {
        frames[frame] |= lines;
    }
    for (const auto& [frame, accesses] : accesses_) {
        for (const Access& access : accesses) {
            frames[frame] |= access.lines;
        }
    }
    std::vector<sim::PhysicalLine> touched;
    for (auto [frame, lines] : frames) {
        for (; lines != 0; lines &= lines - 1) {
            touched.emplace_back((frame * sim::lines_per_page) + std::countr_zero(lines));
        }
    }
    std::ranges::sort(touched);
    return touched;
}

} // namespace upset::embedded
