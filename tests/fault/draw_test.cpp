#include "fault/draw.hpp"
#include "fault/episodes.hpp"
#include "fault/gaps.hpp"

#include <Random123/philox.h>
#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <map>

namespace upset::fault {
namespace {

constexpr int draws = 40'000;

/// Within 4.5 standard deviations of the binomial mean.
void expect_share(int count, double share) {
    EXPECT_NEAR(count, draws * share, 4.5 * std::sqrt(draws * share * (1 - share)));
}

TEST(Random, IsPhiloxKeyedBySeedAndName) {
    constexpr std::uint64_t fnv1a_of_a = 0xaf63dc4c8601ec8c;
    Random random(7, "a", 9);
    for (std::uint64_t block = 0; block < 3; ++block) {
        for (const auto word : r123::Philox4x64()({{block, 9, 0, 0}}, {{7, fnv1a_of_a}})) {
            EXPECT_EQ(random.next(), word);
        }
    }
}

TEST(Random, HasNoBiasUnderAHugeBound) {
    // A remainder would favour the lowest third, and plain scaling the multiples of 3.
    constexpr std::uint64_t third = std::uint64_t{1} << 62U;
    Random random(1, "bias", 0);
    int low = 0;
    int multiples = 0;
    for (int i = 0; i < draws; ++i) {
        const std::uint64_t number = random.below(3 * third);
        low += number < third ? 1 : 0;
        multiples += number % 3 == 0 ? 1 : 0;
    }
    expect_share(low, 1.0 / 3);
    expect_share(multiples, 1.0 / 3);
}

TEST(Masks, HaveExactlyTheBitsAskedFor) {
    Random random(1, "mask", 0);
    for (unsigned width = 1; width <= 64; ++width) {
        for (unsigned bits = 1; bits <= width; ++bits) {
            const std::uint64_t mask = draw_mask(random, width, bits);
            ASSERT_EQ(std::popcount(mask), static_cast<int>(bits));
            ASSERT_LE(std::bit_width(mask), width);
        }
    }
}

TEST(Masks, AreEquallyLikely) {
    Random random(1, "mask", 1);
    std::map<std::uint64_t, int> masks;
    std::map<int, int> sizes;
    for (int i = 0; i < draws; ++i) {
        ++masks[draw_mask(random, 5, 2)];
        ++sizes[std::popcount(draw_mask(random, 8, random_bits))];
    }
    ASSERT_EQ(masks.size(), 10U);
    for (const auto& [mask, count] : masks) {
        expect_share(count, 0.1);
    }
    for (int size = 1; size <= 8; ++size) {
        expect_share(sizes[size], 1.0 / 8);
    }
}

TEST(Kinds, FollowTheirWeights) {
    for (const KindWeights& weights : {KindWeights{7, 2, 1}, {0, 10, 0}, {5, 0, 5}}) {
        Random random(1, "kind", 0);
        std::array<int, 3> counts{};
        for (int i = 0; i < draws; ++i) {
            ++counts.at(static_cast<std::size_t>(draw_kind(random, weights)));
        }
        for (std::size_t kind = 0; kind < counts.size(); ++kind) {
            expect_share(counts.at(kind), weights.at(kind) / 10);
        }
    }
}

TEST(Gaps, InvertTheGeometricDistribution) {
    for (const double probability : {0.9, 0.5, 0.01, 1e-6, 1e-12}) {
        const Gaps gaps(probability);
        for (std::uint64_t i = 0; i < 2000; ++i) {
            Random random(1, "gap", i);
            const double uniform = static_cast<double>(Random(random).next()) * 0x1p-64;
            const double exact = std::log(uniform) / std::log1p(-probability);
            ASSERT_NEAR(static_cast<double>(gaps.draw(random)) + 0.5, exact, 0.5 + (exact * 1e-6));
        }
    }
}

TEST(Gaps, HandleCertaintyAndImpossibility) {
    Random random(1, "gap", 0);
    EXPECT_EQ(Gaps(1).draw(random), 0U);
    EXPECT_EQ(Gaps(0).draw(random), never);
}

} // namespace
} // namespace upset::fault
