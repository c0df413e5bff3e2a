#include "stats/estimate.hpp"
#include "stats/sample_size.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace upset::stats {
namespace {

TEST(SampleSize, GivesTheTiersOfTheChaosPaper) {
    EXPECT_EQ(sample_size(0.05, 0.95), 384U);
    EXPECT_EQ(sample_size(0.05, 0.99), 663U);
    EXPECT_EQ(sample_size(0.01, 0.99), 16'587U);
}

TEST(SampleSize, StaysInRange) {
    EXPECT_EQ(sample_size(0.9, 0.1), 1U);
    EXPECT_EQ(sample_size(1e-200, 0.99), std::uint64_t{1} << 63U);
}

TEST(Wilson, BoundsAreWhereTheScoreTestStartsToReject) {
    constexpr double t = 1.959963984540054;
    for (std::uint64_t n = 2; n < 5000; n = n * 3 / 2) {
        for (std::uint64_t k = 1; k < n; k += 1 + (n / 7)) {
            const Estimate rate = wilson(k, n, 0.95);
            const auto score = [&](double p) {
                return (rate.value - p) / std::sqrt(p * (1 - p) / static_cast<double>(n));
            };
            ASSERT_NEAR(score(rate.low), t, 1e-9);
            ASSERT_NEAR(score(rate.high), -t, 1e-9);
        }
    }
}

TEST(Wilson, NoHitStillLeavesAnUpperBound) {
    constexpr double t_squared = 3.841458820694124;
    EXPECT_EQ(wilson(0, 20, 0.95).low, 0);
    EXPECT_NEAR(wilson(0, 20, 0.95).high, t_squared / (20 + t_squared), 1e-12);
    EXPECT_EQ(wilson(20, 20, 0.95).high, 1);
}

TEST(Difference, HoldsAsOftenAsItSays) {
    constexpr int n = 200;
    const auto chance = [](int k, double p) {
        return std::exp(std::lgamma(n + 1) - std::lgamma(k + 1) - std::lgamma(n - k + 1) +
                        (k * std::log(p)) + ((n - k) * std::log(1 - p)));
    };
    for (const auto& [first, second] : {std::pair(0.3, 0.1), std::pair(0.1, 0.1)}) {
        double held = 0;
        for (int i = 0; i <= n / 2; ++i) {
            for (int j = 0; j <= n / 4; ++j) {
                // The second rate counts three times, as that of a larger structure does.
                const Estimate gap = difference(wilson(i, n, 0.95), wilson(j, n, 0.95).times(3));
                const double truth = first - (3 * second);
                held += gap.low <= truth && truth <= gap.high ? chance(i, first) * chance(j, second)
                                                              : 0;
            }
        }
        EXPECT_NEAR(held, 0.95, 0.01);
    }
}

TEST(Difference, AllowsForUndecidedRunsOnBothSides) {
    const Estimate gap = difference(Estimate::between(Estimate::exactly(5), Estimate::exactly(6)),
                                    Estimate::between(Estimate::exactly(1), Estimate::exactly(3)));
    EXPECT_EQ(gap.low, 2);
    EXPECT_EQ(gap.value, 2);
    EXPECT_EQ(gap.open, 3);
    EXPECT_EQ(gap.high, 5);
}

} // namespace
} // namespace upset::stats
