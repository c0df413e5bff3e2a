#include "campaign/progress_curves.hpp"

#include <algorithm>
#include <cmath>

namespace upset::campaign {
namespace {

/// Where the golden curves end: all time, and all progress.
constexpr double whole_way = 2;

/// Calls `visit` with each task, and the start and the end of its turn.
template <class Visit>
void for_each_turn(const TaskHistory& history, const Visit& visit) {
    const auto& switches = history.switches;
    for (auto turn = switches.begin(); turn != switches.end();) {
        const auto next = std::find_if(turn, switches.end(),
                                       [&](const auto& other) { return other.task != turn->task; });
        visit(turn->task, turn->time, next == switches.end() ? history.end : next->time);
        turn = next;
    }
}

} // namespace

ProgressCurves::ProgressCurves(TaskHistory golden,
                               const std::map<std::uint64_t, std::string>& tasks)
    : golden_(std::move(golden)), length_(std::max<double>(golden_.end, 1)) {
    for_each_turn(golden_, [&](std::uint64_t task, std::uint64_t start, std::uint64_t end) {
        changes_.push_back(start);
        if (const auto named = tasks.find(task); named != tasks.end() && end > start) {
            tasks_.try_emplace(task, Task{named->second}).first->second.service += end - start;
        }
    });
    changes_.push_back(golden_.end);
    for (auto& [task, curve] : curves_of(golden_)) {
        tasks_.at(task).curve = std::move(curve);
    }
}

std::map<std::uint64_t, ProgressCurves::Curve>
ProgressCurves::curves_of(const TaskHistory& history) const {
    std::map<std::uint64_t, Curve> curves;
    for (const auto& [handle, task] : tasks_) {
        curves[handle].reserve(task.curve.size() + 1);
        curves[handle].push_back({0, 0});
    }
    for_each_turn(history, [&](std::uint64_t task, std::uint64_t start, std::uint64_t end) {
        const auto curve = curves.find(task);
        if (curve == curves.end() || curve->second.back().way > whole_way) {
            return;
        }
        const double before = curve->second.back().progress;
        const double after = before + ((end - start) / tasks_.at(task).service);
        curve->second.push_back({(start / length_) + before, before});
        curve->second.push_back({(end / length_) + after, after});
    });
    for (auto& [task, curve] : curves) {
        if (curve.back().way < whole_way) {
            curve.push_back({whole_way, curve.back().progress});
        }
    }
    return curves;
}

/// The largest gap at the corners of `from`, measured along the diagonal on which time and progress
/// change alike. Over the corners of both curves that is Levy's distance.
double ProgressCurves::distance(const Curve& from, const Curve& to) {
    double largest = 0;
    std::size_t next = 1;
    const auto progress_at = [](const Point& before, const Point& after, double way) {
        const double share =
            after.way > before.way ? (way - before.way) / (after.way - before.way) : 1;
        return before.progress + (share * (after.progress - before.progress));
    };
    for (std::size_t index = 1; index < from.size() && from[index - 1].way < whole_way; ++index) {
        const double way = std::min(from[index].way, whole_way);
        while (next + 1 < to.size() && to[next].way < way) {
            ++next;
        }
        largest = std::max(largest, std::abs(progress_at(from[index - 1], from[index], way) -
                                             progress_at(to[next - 1], to[next], way)));
    }
    return largest;
}

/// A turn is held against the longest that the golden run has in the same span of time, or past
/// its end against the longest of all.
double ProgressCurves::stall_of(const TaskHistory& run) const {
    if (golden_.switches.empty() || run.switches.empty()) {
        return run.is_endless || run.switches.size() != golden_.switches.size() ? run.end / length_
                                                                                : 0;
    }
    std::uint64_t longest_of_all = 0;
    for (std::size_t turn = 1; turn < changes_.size(); ++turn) {
        longest_of_all = std::max(longest_of_all, changes_[turn] - changes_[turn - 1]);
    }
    std::uint64_t stall = 0;
    std::size_t first = 1;
    for_each_turn(run, [&](std::uint64_t, std::uint64_t start, std::uint64_t end) {
        while (first < changes_.size() && changes_[first] <= start) {
            ++first;
        }
        std::uint64_t usual = end > golden_.end ? longest_of_all : 0;
        for (std::size_t turn = first; turn < changes_.size() && changes_[turn - 1] < end; ++turn) {
            usual = std::max(usual, changes_[turn] - changes_[turn - 1]);
        }
        stall = std::max(stall, end - start - std::min(end - start, usual));
    });
    return stall / length_;
}

Timing ProgressCurves::compare(const TaskHistory& run) const {
    Timing timing;
    if (run == golden_) {
        return timing;
    }
    for (const auto& [handle, curve] : curves_of(run)) {
        const Task& task = tasks_.at(handle);
        const double apart = std::max(distance(curve, task.curve), distance(task.curve, curve));
        if (apart > timing.deviation) {
            timing.deviation = apart;
            timing.task = task.name;
        }
    }
    const std::uint64_t change = std::max(run.end, golden_.end) - std::min(run.end, golden_.end);
    timing.deviation = std::max(timing.deviation, change / length_);
    timing.stall = stall_of(run);
    return timing;
}

} // namespace upset::campaign
