#include "stats/sample_size.hpp"

#include <boost/math/distributions/normal.hpp>

#include <algorithm>
#include <cmath>

namespace upset::stats {

double critical_value(double confidence) {
    return quantile(complement(boost::math::normal(), (1 - confidence) / 2));
}

std::uint64_t sample_size(double margin, double confidence) {
    const double t = critical_value(confidence);
    const double size = std::round(t * t / (4 * margin * margin));
    return static_cast<std::uint64_t>(std::clamp(size, 1.0, 0x1p63));
}

} // namespace upset::stats
