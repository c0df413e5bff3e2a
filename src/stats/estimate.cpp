#include "stats/estimate.hpp"

#include "stats/sample_size.hpp"

#include <cmath>

namespace upset::stats {

Estimate wilson(std::uint64_t hits, std::uint64_t trials, double confidence) {
    const double t = critical_value(confidence);
    const auto n = static_cast<double>(trials);
    const auto k = static_cast<double>(hits);
    const double centre = (k + (t * t / 2)) / (n + (t * t));
    const double reach = t * std::sqrt((k * (n - k) / n) + (t * t / 4)) / (n + (t * t));
    // At the ends the bound is exact, which rounding would miss.
    return {k / n, hits == 0 ? 0 : centre - reach, hits == trials ? 1 : centre + reach};
}

} // namespace upset::stats
