// A figure measured on a sample, with its confidence interval.
#pragma once

#include <span>

namespace upset::stats {

struct Estimate {
    double value = 0;
    double low = 0;
    double high = 0;
    /// What undecided runs could add to `value`. The interval allows for all of it, and for none.
    double open = 0;

    static constexpr Estimate exactly(double figure) { return {figure, figure, figure}; }
    /// From the same figure without and with the undecided runs.
    static constexpr Estimate between(const Estimate& least, const Estimate& most) {
        return {least.value, least.low, most.high, most.value - least.value};
    }

    /// `factor` is exact and not negative.
    [[nodiscard]] constexpr Estimate times(double factor) const {
        return {value * factor, low * factor, high * factor, open * factor};
    }
    [[nodiscard]] constexpr Estimate taken_from(double whole) const {
        return {whole - value - open, whole - high, whole - low, open};
    }
    /// The rate of the opposite event.
    [[nodiscard]] constexpr Estimate complement() const { return taken_from(1); }
};

/// `hits` / `trials` with Wilson's score interval; `trials` is not 0. Both are whole numbers,
/// unless they stand for a weighted sample.
Estimate wilson(double hits, double trials, double confidence);

/// Of independent estimates at one confidence. Their distances to a bound add in quadrature, which
/// for two rates is the hybrid score interval.
Estimate sum(std::span<const Estimate> terms);
Estimate difference(const Estimate& first, const Estimate& second);

/// The confidence that each of `count` intervals needs for all to hold together (Bonferroni).
constexpr double confidence_of_each(double joint, double count) {
    return 1 - ((1 - joint) / count);
}

} // namespace upset::stats
