#include "campaign/sampled_plan.hpp"
#include "campaign/toy_backend.hpp"
#include "fault/syntax.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace upset::campaign {
namespace {

using fault::Fault;

class Sampling : public testing::Test {
protected:
    Plan plan(std::uint64_t runs = 4000) {
        check_model(backend, model);
        return sampled_plan(backend, model, runs);
    }

    FaultList all_faults() {
        const Plan all = plan();
        FaultList faults;
        for (std::uint64_t run = 0; run < all.runs; ++run) {
            std::ranges::move(all.run(run).faults, std::back_inserter(faults));
        }
        return faults;
    }

    void expect_share(double share, const std::function<bool(const Fault&)>& test) {
        const FaultList faults = all_faults();
        const auto count = static_cast<double>(faults.size());
        EXPECT_NEAR(static_cast<double>(std::ranges::count_if(faults, test)) / count, share,
                    4.5 * std::sqrt(share * (1 - share) / count));
    }

    ToyBackend backend;
    FaultModel model = [] {
        FaultModel first;
        first.targets = {"reg"};
        return first;
    }();
};

TEST_F(Sampling, IsUniformOverBitsAndTime) {
    expect_share(0.75, [](const Fault& fault) { return fault.site.structure == "int"; });
    expect_share(0.3, [](const Fault& fault) { return fault.trigger.count < 300; });
    expect_share(0.375, [](const Fault& fault) { return fault.effect.mask >> 32U != 0; });
    EXPECT_EQ(plan().targets[0].exposure, 1000U);
    EXPECT_EQ(plan().targets[0].condition, "");
}

TEST_F(Sampling, ClassFirstHitsEachClassEquallyAndSaysSo) {
    model.class_first = true;
    expect_share(0.5, [](const Fault& fault) { return fault.site.structure == "int"; });
    EXPECT_EQ(plan().targets[0].exposure, 0U);
    EXPECT_NE(plan().targets[0].condition, "");
}

TEST_F(Sampling, ARunDependsOnlyOnSeedTargetAndIndex) {
    const Plan alone = plan(10);
    model.targets = {"cache", "reg"};
    const Plan together = plan(500);
    model.seed = 2;
    const Plan reseeded = plan(500);
    for (std::uint64_t i = 0; i < 10; ++i) {
        EXPECT_EQ(alone.run(i).faults, together.run((2 * i) + 1).faults);
        EXPECT_NE(alone.run(i).faults, reseeded.run((2 * i) + 1).faults);
    }
}

TEST_F(Sampling, AWindowIsCoveredToItsEdgesAndNoFurther) {
    model.window = parse_window("kernel");
    std::set<std::uint64_t> moments;
    for (const Fault& fault : all_faults()) {
        moments.insert(fault.trigger.count);
    }
    EXPECT_EQ(moments.size(), 40U);
    EXPECT_TRUE(std::ranges::all_of(
        moments, [](auto at) { return (at >= 100 && at < 110) || (at >= 500 && at < 530); }));
    EXPECT_EQ(plan().targets[0].condition, "within kernel");
}

TEST_F(Sampling, BytesAreDifferentAndShareABlockAndAMoment) {
    model.targets = {"cache"};
    model.bytes = 5;
    const Plan all = plan(200);
    for (std::uint64_t run = 0; run < all.runs; ++run) {
        std::set<int> cells;
        std::set<std::uint64_t> moments;
        for (const Fault& fault : all.run(run).faults) {
            cells.insert(std::stoi(fault.site.position));
            moments.insert(fault.trigger.count);
        }
        ASSERT_EQ(cells.size(), 5U);
        ASSERT_EQ(*cells.begin() / 16, *cells.rbegin() / 16);
        ASSERT_EQ(moments.size(), 1U);
    }
}

TEST_F(Sampling, AProbabilityAppliesToEachTickOfTheWindow) {
    model.window = parse_window("kernel");
    model.probability = 0.1;
    EXPECT_NEAR(static_cast<double>(all_faults().size()), 4000 * 40 * 0.1, 4.5 * 120);
    model.probability = 1;
    const FaultList faults = plan().run(0).faults;
    ASSERT_EQ(faults.size(), 40U);
    EXPECT_EQ(faults[9].trigger.count, 109U);
    EXPECT_EQ(faults[10].trigger.count, 500U);
}

TEST_F(Sampling, EachKindGetsItsWeightAndItsOwnDuration) {
    model.kinds = parse_kinds("flip=3,stuck1=1");
    expect_share(0.75, [](const Fault& fault) { return fault.effect.kind == fault::Kind::flip; });
    expect_share(1, [](const Fault& fault) {
        return (fault.effect.kind == fault::Kind::flip) == (fault.duration.span == 0);
    });
}

TEST_F(Sampling, FixedPartsAreKept) {
    model.mask = 0x81;
    model.at = fault::parse_trigger("pc:main#*");
    model.duration = 5;
    model.period = 9;
    model.faults_per_run = 3;
    const FaultList faults = plan().run(0).faults;
    ASSERT_EQ(faults.size(), 3U);
    EXPECT_TRUE(fault::to_string(faults[2]).ends_with("mask=0x81,at=pc:main#*,for=5,period=9"));
}

TEST_F(Sampling, EachPairOfSitesIsATarget) {
    model.targets = {};
    model.pairs = {"reg", "cache", "mem"};
    const Plan all = plan(1);
    ASSERT_EQ(all.runs, 3U);
    const PlannedRun run = all.run(2);
    EXPECT_EQ(run.target, "cache&mem");
    ASSERT_EQ(run.faults.size(), 2U);
    EXPECT_EQ((std::set{run.faults[0].site.structure, run.faults[1].site.structure}),
              (std::set<std::string>{"cache", "mem"}));
}

TEST_F(Sampling, OnlySingleFaultsKeepToTheTouchedPart) {
    model.targets = {"mem", "idle"};
    model.touched_only = true;
    EXPECT_EQ(plan().targets[0].sampled_bits, 80U);
    EXPECT_EQ(plan().targets[0].bits, 8000U);
    EXPECT_EQ(plan().targets[1].sampled_bits, 8000U);
    model.faults_per_run = 2;
    EXPECT_EQ(plan().targets[0].sampled_bits, 8000U);
}

TEST_F(Sampling, ImpossibleModelsAreRefusedBeforeTheGoldenRun) {
    const std::vector<std::function<void(FaultModel&)>> mistakes{
        [](FaultModel& m) { m.targets.emplace_back("unknown"); },
        [](FaultModel& m) { m.targets.emplace_back("reg"); },
        [](FaultModel& m) { m.mask = 0x1'0000'0000; },
        [](FaultModel& m) { m.bits = 33; },
        [](FaultModel& m) { m.bytes = 2; },
        [](FaultModel& m) { m.valid_only = true; },
        [](FaultModel& m) { m.at = fault::parse_trigger("pc:unknown"); },
        [](FaultModel& m) { m.window = parse_window("..pc:unknown"); },
        [](FaultModel& m) { m.window = parse_window("unknown"); },
        [](FaultModel& m) { m.duration = m.period = 5; },
    };
    for (const auto& mistake : mistakes) {
        FaultModel wrong = model;
        mistake(wrong);
        EXPECT_THROW(check_model(backend, wrong), InputError);
    }
    EXPECT_EQ(backend.golden_calls, 0);
}

} // namespace
} // namespace upset::campaign
