#include "stats/estimate.hpp"

#include "stats/sample_size.hpp"

#include <array>
#include <cmath>

namespace upset::stats {

Estimate wilson(double hits, double trials, double confidence) {
    const double t = critical_value(confidence);
    const double n = trials;
    const double k = hits;
    const double centre = (k + (t * t / 2)) / (n + (t * t));
    const double reach = t * std::sqrt((k * (n - k) / n) + (t * t / 4)) / (n + (t * t));
    // At the ends the bound is exact, which rounding would miss.
    return {k / n, k == 0 ? 0 : centre - reach, k == n ? 1 : centre + reach};
}

Estimate sum(std::span<const Estimate> terms) {
    Estimate total;
    double below = 0;
    double above = 0;
    for (const Estimate& term : terms) {
        total.value += term.value;
        total.open += term.open;
        below = std::hypot(below, term.value - term.low);
        above = std::hypot(above, term.high - term.value - term.open);
    }
    total.low = total.value - below;
    total.high = total.value + total.open + above;
    return total;
}

Estimate difference(const Estimate& first, const Estimate& second) {
    return sum(std::array{first, second.taken_from(0)});
}

} // namespace upset::stats
