// Collects which physical lines are accessed.
#pragma once

#include "sim/memory/line.hpp"
#include "sim/memory/reservation.hpp"

#include <utility>
#include <vector>

namespace upset::sim {

/// Some lines of one frame, a bit for each.
struct FrameLines {
    std::uint64_t frame;
    std::uint64_t lines;

    static FrameLines of(PhysicalLine line) {
        return {line.value / lines_per_page, std::uint64_t{1} << (line.value % lines_per_page)};
    }
};

class Footprint {
public:
    explicit Footprint(std::uint64_t physical_size)
        : lines_(physical_size / page_size * sizeof(std::uint64_t)) {}

    void add(FrameLines added) {
        std::uint64_t& lines = lines_.at<std::uint64_t>()[added.frame];
        if (lines == 0) {
            frames_.push_back(added.frame);
        }
        lines |= added.lines;
    }

    /// Returns what was added, and starts again.
    std::vector<FrameLines> take() {
        std::vector<FrameLines> taken;
        for (const std::uint64_t frame : std::exchange(frames_, {})) {
            taken.push_back({frame, std::exchange(lines_.at<std::uint64_t>()[frame], 0)});
        }
        return taken;
    }

private:
    Reservation lines_;
    std::vector<std::uint64_t> frames_;
};

} // namespace upset::sim
