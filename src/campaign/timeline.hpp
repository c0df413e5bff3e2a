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
