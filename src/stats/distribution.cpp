#include "stats/distribution.hpp"

#include <algorithm>

namespace upset::stats {

Distribution::Distribution(std::vector<Observation> observations) : size_(observations.size()) {
    std::ranges::sort(observations, {}, &Observation::value);
    double total = 0;
    for (const auto& [value, weight] : observations) {
        total += weight;
        mean_ += value * weight;
        if (values_.empty() || values_.back() != value) {
            values_.push_back(value);
            shares_.emplace_back();
        }
        shares_.back() = total;
    }
    mean_ /= total;
    for (double& share : shares_) {
        share /= total;
    }
}

double Distribution::quantile(double share) const {
    return values_.at(std::ranges::lower_bound(shares_, share) - shares_.begin());
}

double Distribution::share_up_to(double limit) const {
    const auto count = std::ranges::upper_bound(values_, limit) - values_.begin();
    return count == 0 ? 0 : shares_[count - 1];
}

} // namespace upset::stats
