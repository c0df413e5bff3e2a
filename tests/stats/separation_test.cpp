#include "stats/separation.hpp"

#include <gtest/gtest.h>

#include <random>

namespace upset::stats {
namespace {

/// Whole numbers from `lowest`, below `lowest + range`.
std::vector<Observation> draw(std::mt19937_64& random, std::size_t count, unsigned lowest,
                              unsigned range) {
    std::vector<Observation> drawn(count);
    for (Observation& observation : drawn) {
        observation.value = static_cast<double>(lowest + (random() % range));
    }
    return drawn;
}

TEST(Distribution, CountsEachObservationByItsWeight) {
    const Distribution times({{30, 1}, {10, 6}, {20, 2}, {10, 1}});
    EXPECT_EQ(times.size(), 4U);
    EXPECT_DOUBLE_EQ(times.mean(), 14);
    EXPECT_EQ(times.quantile(0.7), 10);
    EXPECT_EQ(times.quantile(0.71), 20);
    EXPECT_EQ(times.quantile(1), 30);
    EXPECT_EQ(times.share_up_to(9), 0);
    EXPECT_DOUBLE_EQ(times.share_above(20), 1 - 0.9);
}

TEST(Separation, TheAreaIsTheShareOfPairsInTheRightOrder) {
    std::mt19937_64 random(1);
    for (std::size_t trial = 0; trial < 100; ++trial) {
        const auto positive = draw(random, 1 + trial, 2, 9);
        const auto negative = draw(random, 1 + (random() % 40), 0, 8);
        double pairs = 0;
        for (const Observation& high : positive) {
            for (const Observation& low : negative) {
                pairs += (high.value > low.value ? 1 : 0) + (high.value == low.value ? 0.5 : 0);
            }
        }
        EXPECT_NEAR(area_under_curve(Distribution(positive), Distribution(negative), 0.9).value,
                    pairs / static_cast<double>(positive.size() * negative.size()), 1e-12);
    }
}

TEST(Separation, TheIntervalOfTheAreaHoldsAsOftenAsItSays) {
    // Of two uniform ranges that overlap by half, 1/8 of the pairs are in the wrong order.
    std::mt19937_64 random(2);
    int held = 0;
    double width = 0;
    for (int trial = 0; trial < 1000; ++trial) {
        const Estimate area = area_under_curve(Distribution(draw(random, 20, 500, 1000)),
                                               Distribution(draw(random, 200, 0, 1000)), 0.95);
        held += area.low <= 0.875 && 0.875 <= area.high ? 1 : 0;
        width += area.high - area.low;
    }
    EXPECT_GE(held, 940);
    EXPECT_LT(width / 1000, 0.2);
}

TEST(Separation, TheBestThresholdPassesMostNegativesAndFewestPositives) {
    const Distribution positive({{0}, {3}, {4}, {9}});
    const Distribution negative({{0}, {1}, {2}, {8}});
    EXPECT_EQ(best_threshold(positive, negative), 2);
}

} // namespace
} // namespace upset::stats
