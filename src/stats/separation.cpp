#include "stats/separation.hpp"

#include "stats/sample_size.hpp"

#include <algorithm>
#include <cmath>

namespace upset::stats {

Estimate area_under_curve(const Distribution& positive, const Distribution& negative,
                          double confidence) {
    double area = 0;
    double before = 0;
    for (const double value : positive.values()) {
        const double reached = positive.share_up_to(value);
        const double below = negative.share_up_to(std::nextafter(value, -HUGE_VAL));
        area += (reached - before) * (below + negative.share_up_to(value)) / 2;
        before = reached;
    }
    area = std::clamp(area, 0.0, 1.0);

    // Hanley and McNeil's variance at a true area, averaged over the two roles of the classes.
    const auto m = static_cast<double>(positive.size());
    const auto n = static_cast<double>(negative.size());
    const double t = critical_value(confidence);
    const auto is_plausible = [&](double truth) {
        const double pairs = ((1 - truth) / (2 - truth)) + (truth / (1 + truth));
        const double variance = truth * (1 - truth) * (1 + ((((m + n) / 2) - 1) * pairs)) / (m * n);
        return std::abs(area - truth) <= t * std::sqrt(variance);
    };
    const auto bound = [&](double outside) {
        double inside = area;
        for (int step = 0; step < 50; ++step) {
            const double middle = (inside + outside) / 2;
            (is_plausible(middle) ? inside : outside) = middle;
        }
        return outside;
    };
    return {area, bound(0), bound(1)};
}

double best_threshold(const Distribution& positive, const Distribution& negative) {
    // Raising a threshold gains only where it passes a negative.
    return std::ranges::max(negative.values(), {}, [&](double threshold) {
        return positive.share_above(threshold) - negative.share_above(threshold);
    });
}

} // namespace upset::stats
