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

} // namespace
} // namespace upset::stats
