// The free frames of physical memory, handed out in a fixed order.
#pragma once

#include <cstdint>
#include <vector>

namespace upset::sim {

class FramePool {
public:
    FramePool() = default;
    explicit FramePool(std::uint32_t frames) : runs_{{0, frames}}, free_(frames) {}

    [[nodiscard]] std::uint64_t free() const { return free_; }

    std::uint32_t take() {
        Run& run = runs_.back();
        const std::uint32_t frame = run.first++;
        if (run.first == run.end) {
            runs_.pop_back();
        }
        --free_;
        return frame;
    }

    /// Frames that come back in descending order take no room here.
    void give_back(std::uint32_t frame) {
        if (!runs_.empty() && runs_.back().first == frame + 1) {
            --runs_.back().first;
        } else {
            runs_.push_back({frame, frame + 1});
        }
        ++free_;
    }

    bool operator==(const FramePool&) const = default;

private:
    struct Run {
        std::uint32_t first;
        std::uint32_t end;

        bool operator==(const Run&) const = default;
    };

    std::vector<Run> runs_;
    std::uint64_t free_ = 0;
};

} // namespace upset::sim
