// Measures the host's time, which goes into reports and never into a result.
#pragma once

#include <chrono>
#include <utility>

namespace upset::campaign {

class Stopwatch {
public:
    /// The seconds since the last lap, or since the start.
    double lap() {
        const auto now = std::chrono::steady_clock::now();
        return std::chrono::duration<double>(now - std::exchange(start_, now)).count();
    }

private:
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

} // namespace upset::campaign
