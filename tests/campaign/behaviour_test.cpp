// Schedules are built so that their distance follows from its definition.
#include "campaign/behaviour.hpp"
#include "campaign/progress_curves.hpp"

#include <gtest/gtest.h>

namespace upset::campaign {
namespace {

constexpr std::uint64_t idle = 1;
constexpr std::uint64_t first = 2;
constexpr std::uint64_t second = 3;

/// In each period of 100, two tasks run for 20 each. Those from `from` on are changed by `change`.
template <class Change>
TaskHistory schedule(std::uint64_t from, const Change& change, std::uint64_t end = 10'000) {
    TaskHistory history{{}, end};
    for (std::uint64_t start = 0; start < end; start += 100) {
        std::vector<TaskHistory::Switch> period{
            {start, first}, {start + 20, second}, {start + 40, idle}};
        if (start >= from) {
            change(period);
        }
        std::ranges::copy(period, std::back_inserter(history.switches));
    }
    return history;
}

TaskHistory steady() {
    return schedule(0, [](auto&) {});
}

Timing against_steady(const TaskHistory& run) {
    return ProgressCurves(steady(), {{first, "first"}, {second, "second"}}).compare(run);
}

TEST(ProgressCurves, AreEqualWhenOnlyASwitchToTheSameTaskIsAdded) {
    const Timing timing = against_steady(
        schedule(0, [](auto& period) { period.push_back({period.back().time + 5, idle}); }));
    EXPECT_EQ(timing, Timing());
}

TEST(ProgressCurves, ATaskThatStopsDeviatesByTheWorkThatItLeavesUndone) {
    const Timing timing =
        against_steady(schedule(7000, [](auto& period) { period[1].task = idle; }));
    EXPECT_NEAR(timing.deviation, 0.3, 1e-9);
    EXPECT_EQ(timing.task, "second");
    EXPECT_LT(timing.stall, 0.01);
}

TEST(ProgressCurves, ASmallShiftIsASmallDeviationEvenForATaskThatRunsOnce) {
    const auto once = [](std::uint64_t start) {
        return TaskHistory{{{0, idle}, {start, first}, {start + 1, idle}}, 10'000};
    };
    const Timing timing = ProgressCurves(once(5000), {{first, "first"}}).compare(once(5100));
    EXPECT_NEAR(timing.deviation, 0.01, 1e-5);
}

TEST(ProgressCurves, ASystemThatStandsStillStallsForThatLong) {
    const Timing timing = against_steady(schedule(4000, [](auto& period) {
        if (period.front().time < 6000) {
            period.clear();
        }
    }));
    EXPECT_NEAR(timing.stall, 0.2, 1e-9);
}

TEST(ProgressCurves, ALongSleepOfTheGoldenRunHidesNoStallElsewhere) {
    const auto sleeps = [](std::uint64_t from, std::uint64_t to) {
        return schedule(0, [=](auto& period) {
            const std::uint64_t start = period.front().time;
            if ((start > 0 && start < 5000) || (start >= from && start < to)) {
                period.clear();
            }
        });
    };
    EXPECT_NEAR(ProgressCurves(sleeps(0, 0), {}).compare(sleeps(7000, 8000)).stall, 0.1, 1e-9);
}

TEST(ProgressCurves, WithoutAKernelTheLengthDeviatesAndAnEndlessRunStalls) {
    const ProgressCurves curves({{}, 1000}, {});
    EXPECT_EQ(curves.compare({{}, 1250}), (Timing{0.25, 0, ""}));
    EXPECT_EQ(curves.compare({{}, 4000, true}), (Timing{3, 4, ""}));
}

TEST(Behaviour, TheToleranceDecidesOnlyWhatTimingDoes) {
    const Timing late{0.04, 0.02, "task"};
    EXPECT_EQ(behaviour_of(Outcome::masked, true, late, 0.05), Behaviour::silent);
    EXPECT_EQ(behaviour_of(Outcome::masked, true, late, 0.03), Behaviour::degradation);
    EXPECT_EQ(behaviour_of(Outcome::masked, true, late, 0.01), Behaviour::freeze);
    EXPECT_EQ(behaviour_of(Outcome::crash, false, late, 0.01), Behaviour::crash);
    EXPECT_EQ(behaviour_of(Outcome::detected, false, late, 1), Behaviour::crash);
}

TEST(Behaviour, WrongOutputIsNeverSilent) {
    for (const Outcome outcome : {Outcome::sdc, Outcome::no_output, Outcome::detected}) {
        EXPECT_EQ(behaviour_of(outcome, true, {}, 1), Behaviour::degradation);
    }
}

TEST(Behaviour, AnErrorStatusBeforeTheWorkIsDoneIsACrash) {
    EXPECT_EQ(behaviour_of(Outcome::detected, true, {0.5, 0, ""}, 0.05), Behaviour::crash);
}

} // namespace
} // namespace upset::campaign
