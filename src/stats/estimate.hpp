// A rate measured on a sample, with its confidence interval.
#pragma once

#include <cstdint>

namespace upset::stats {

struct Estimate {
    double value = 0;
    double low = 0;
    double high = 0;

    /// `factor` is exact and not negative.
    [[nodiscard]] constexpr Estimate times(double factor) const {
        return {value * factor, low * factor, high * factor};
    }
    /// The rate of the opposite event.
    [[nodiscard]] constexpr Estimate complement() const { return {1 - value, 1 - high, 1 - low}; }
};

/// `hits` / `trials` with Wilson's score interval; `trials` is not 0.
Estimate wilson(std::uint64_t hits, std::uint64_t trials, double confidence);

} // namespace upset::stats
