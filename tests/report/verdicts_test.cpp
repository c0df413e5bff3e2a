// Comparisons, and limits on rates.
#include "report/analysis/comparison.hpp"
#include "report/analysis/rate_limits.hpp"
#include "report/made_campaign.hpp"

namespace upset::report {
namespace {

class Verdicts : public MadeCampaign {
protected:
    /// Of 1,000 runs.
    Summary made(int failures, std::uint64_t bits = 64, std::uint64_t time = 1000,
                 int undecided = 0) {
        records.clear();
        description.targets = {{"reg", 0, bits, bits, time, ""}};
        add(failures, Outcome::sdc);
        add(undecided, Outcome::undecided);
        add(1000 - failures - undecided, Outcome::masked);
        return finish({});
    }
    static std::string verdict(const std::vector<Summary>& campaigns) {
        return to_string(cell_in(compare(campaigns), "failures", 0, "verdict"));
    }
};

TEST_F(Verdicts, ALowerRateOverMoreBitsOrTimeIsNoGain) {
    const Summary baseline = made(400);
    EXPECT_EQ(verdict({baseline, made(100)}), "better");
    EXPECT_EQ(verdict({baseline, made(100, 256)}), "not significant");
    EXPECT_EQ(verdict({baseline, made(100, 64, 4000)}), "not significant");
    EXPECT_EQ(verdict({baseline, made(100, 256, 4000)}), "worse");
    EXPECT_EQ(verdict({baseline, made(100, 64, 0)}), "lower rate");
}

TEST_F(Verdicts, MoreComparisonsNeedALargerDifference) {
    // The gap is 3.0 standard errors: above the 2.81 of two comparisons, below the 3.48 of 20.
    std::vector campaigns{made(400), made(335)};
    EXPECT_EQ(verdict(campaigns), "better");
    campaigns.resize(11, campaigns.front());
    EXPECT_EQ(verdict(campaigns), "not significant");
}

TEST_F(Verdicts, UndecidedRunsMakeNoGain) {
    EXPECT_EQ(verdict({made(400), made(100, 64, 1000, 300)}), "not significant");
}

TEST_F(Verdicts, WhatCannotBeComparedIsRefused) {
    const Summary baseline = made(400);
    std::vector others(4, baseline);
    others[0].planned += 1;
    others[1].cycles = 5;
    others[2].targets[0].plan.name = "l1d";
    others[3].identity.emplace_back(campaign::key::observe, "program-flow");
    for (const Summary& other : others) {
        EXPECT_THROW(verdict({baseline, other}), InputError);
    }
}

TEST_F(Verdicts, ALimitHoldsAgainstTheUpperBound) {
    const auto passes = [](const Summary& campaign, Outcome outcome, double most) {
        return breaches_of(campaign, std::array{RateLimit{outcome, most}}).empty();
    };
    const double bound = stats::wilson(10, 1000, 0.99).high;
    EXPECT_TRUE(passes(made(10), Outcome::sdc, bound));
    EXPECT_FALSE(passes(made(10), Outcome::sdc, bound * 0.999));
    EXPECT_FALSE(passes(made(10, 64, 1000, 1), Outcome::sdc, bound));
    EXPECT_FALSE(passes(made(10), Outcome::corrupt, 1));
    Summary unfinished = made(10);
    unfinished.planned += 1;
    EXPECT_FALSE(passes(unfinished, Outcome::sdc, 1));
}

} // namespace
} // namespace upset::report
