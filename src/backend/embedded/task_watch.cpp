#include "backend/embedded/task_watch.hpp"

#include "backend/embedded/peek.hpp"
#include "backend/embedded/program_data.hpp"

#include <fmt/core.h>

#include <bit>

namespace upset::embedded {
namespace {

constexpr std::size_t most_looks = 64;

std::vector<rtos::AddressRange> used_after(std::span<const Checkpoint> checkpoints,
                                           const sim::MemorySystem& memory) {
    std::map<std::uint64_t, std::uint64_t> frames;
    for (const Checkpoint& checkpoint : checkpoints) {
        for (const auto [frame, lines] : checkpoint.accessed) {
            frames[frame] |= lines;
        }
    }
    std::vector<rtos::AddressRange> ranges;
    for (const auto& [frame, all] : frames) {
        for (std::uint64_t lines = all; lines != 0; lines &= lines - 1) {
            const sim::PhysicalLine line((frame * sim::lines_per_page) + std::countr_zero(lines));
            if (const auto owner = memory.space().owner(line)) {
                const std::uint64_t start = sim::start_of(*owner).value;
                ranges.push_back({start, start + sim::line_size});
            }
        }
    }
    return ranges;
}

} // namespace

void add_switches(const sim::board::Board& board, std::size_t first,
                  campaign::TaskHistory& history) {
    std::vector<sim::board::LoggedStore> stores;
    board.probed_stores().copy_to(stores, first);
    history.switches.reserve(history.switches.size() + stores.size());
    for (const auto [time, value] : stores) {
        history.switches.push_back({time, value});
    }
}

campaign::ProgressCurves study_tasks(const Subject& subject,
                                     std::span<const Checkpoint> checkpoints,
                                     sim::Machine& machine) {
    campaign::TaskHistory history{{}, machine.cpu().guest_time()};
    add_switches(*machine.process().board(), 0, history);
    rtos::Kernel* const kernel = subject.data().kernel();
    if (kernel == nullptr) {
        return {std::move(history), {}};
    }
    std::map<std::uint64_t, std::optional<rtos::Task>> tasks;
    for (const auto [time, handle] : history.switches) {
        tasks[handle];
    }
    const sim::Snapshot end = machine.snapshot();
    const std::size_t stride = (checkpoints.size() + most_looks - 1) / most_looks;
    while (!checkpoints.empty()) {
        const auto passed = checkpoints.first(std::min(stride, checkpoints.size()));
        checkpoints = checkpoints.subspan(passed.size());
        machine.restore(checkpoints.empty() ? end : checkpoints.front().state);
        const program::ReadMemory read = reader_of(machine.memory());
        kernel->discover(used_after(passed, machine.memory()), read);
        for (auto& [handle, task] : tasks) {
            // A later look knows more: the idle task is named only when the scheduler starts.
            if (std::optional<rtos::Task> now = kernel->task(handle, read)) {
                task = std::move(now);
            }
        }
    }
    std::map<std::uint64_t, std::string> names;
    for (const auto& [handle, task] : tasks) {
        if (handle != 0 && !(task && task->is_idle)) {
            names[handle] = task && !task->name.empty() ? task->name : fmt::format("{:#x}", handle);
        }
    }
    return {std::move(history), names};
}

} // namespace upset::embedded
