// The distribution of a quantity over weighted runs.
#pragma once

#include <span>
#include <vector>

namespace upset::stats {

struct Observation {
    double value = 0;
    double weight = 1; ///< above 0
};

class Distribution {
public:
    /// There is at least one.
    explicit Distribution(std::vector<Observation> observations);

    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] double mean() const { return mean_; }
    /// The least observed value that at least `share` of the weight does not pass.
    [[nodiscard]] double quantile(double share) const;
    [[nodiscard]] double share_up_to(double limit) const;
    [[nodiscard]] double share_above(double limit) const { return 1 - share_up_to(limit); }
    /// Each once, rising.
    [[nodiscard]] std::span<const double> values() const { return values_; }

private:
    std::size_t size_;
    double mean_ = 0;
    std::vector<double> values_;
    std::vector<double> shares_; ///< up to each value
};

} // namespace upset::stats
