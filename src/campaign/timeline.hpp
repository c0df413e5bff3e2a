// The moments of a window, numbered from 0 without the gaps between its spans.
#pragma once

#include "campaign/backend.hpp"

#include <algorithm>

namespace upset::campaign {

class Timeline {
public:
    Timeline() = default;
    explicit Timeline(std::vector<TimeSpan> spans) : spans_(std::move(spans)) {
        for (const TimeSpan& span : spans_) {
            ends_.push_back(length() + (span.to - span.from));
        }
    }

    [[nodiscard]] std::uint64_t length() const { return ends_.empty() ? 0 : ends_.back(); }

    /// How many of the moments are not after `last`.
    [[nodiscard]] std::uint64_t count_up_to(std::uint64_t last) const {
        const auto after = std::ranges::upper_bound(spans_, last, {}, &TimeSpan::from);
        if (after == spans_.begin()) {
            return 0;
        }
        const auto index = static_cast<std::size_t>(after - spans_.begin()) - 1;
        return ends_[index] - (spans_[index].to - std::min(spans_[index].to, last + 1));
    }

    /// `index` is below `length()`.
    [[nodiscard]] std::uint64_t moment(std::uint64_t index) const {
        const auto end = std::ranges::upper_bound(ends_, index);
        return spans_[static_cast<std::size_t>(end - ends_.begin())].to - (*end - index);
    }

private:
    std::vector<TimeSpan> spans_;
    std::vector<std::uint64_t> ends_; ///< the index after each span's last moment
};

} // namespace upset::campaign
