// Compares how a run's tasks got on with how the golden run's did.
#pragma once

#include "campaign/backend.hpp"

namespace upset::campaign {

/// Which task ran when. Times are guest time.
struct TaskHistory {
    struct Switch {
        std::uint64_t time = 0;
        std::uint64_t task = 0;

        bool operator==(const Switch&) const = default;
    };

    std::vector<Switch> switches; ///< in order; empty without a kernel
    std::uint64_t end = 0;
    bool is_endless = false; ///< it was stopped at the limit on time

    bool operator==(const TaskHistory&) const = default;
};

/// A task's curve is the time that it has run, as a share of all that it runs in the golden run,
/// over guest time, as a share of the golden run's length.
class ProgressCurves {
public:
    /// `tasks` names those to compare, by their handles.
    ProgressCurves(TaskHistory golden, const std::map<std::uint64_t, std::string>& tasks);

    [[nodiscard]] Timing compare(const TaskHistory& run) const;

private:
    struct Point {
        double way;      ///< time plus progress, which only grows
        double progress; ///< stays after the last point
    };
    using Curve = std::vector<Point>;
    struct Task {
        std::string name;
        double service = 0;
        Curve curve{};
    };

    static double distance(const Curve& from, const Curve& to);
    [[nodiscard]] std::map<std::uint64_t, Curve> curves_of(const TaskHistory& history) const;
    [[nodiscard]] double stall_of(const TaskHistory& run) const;

    TaskHistory golden_;
    double length_;
    std::map<std::uint64_t, Task> tasks_;
    std::vector<std::uint64_t> changes_; ///< the times at which another task starts, and the end
};

} // namespace upset::campaign
