// The ranking, the codes, the views and diagnostic coverage.
#include "report/analysis/scope.hpp"
#include "report/made_campaign.hpp"

namespace upset::report {
namespace {

using campaign::Holder;
using Protection = MadeCampaign;

const Holder small{Holder::Kind::variable, "small", "", 100};
const Holder large{Holder::Kind::variable, "large", "", 1000};
const Holder tiny{Holder::Kind::variable, "tiny", "", 1};

auto held_by(const Holder& holder) {
    return [&holder](Record& run) { run.history.holding.holder = &holder; };
}

auto with_faults(const std::string& faults) {
    return [=](Record& run) { run.faults = faults; };
}

TEST_F(Protection, RanksByFailuresPerBitAndMeasuresOnTheOtherHalf) {
    description.targets = {{"mem", 0, 16'000, 16'000, 1000, ""}};
    add(1, Outcome::sdc, held_by(tiny)); // by luck, and only in the half that ranks
    add(1, Outcome::masked);
    add(20, Outcome::crash, held_by(small));
    add(60, Outcome::sdc, held_by(large));
    add(318, Outcome::masked);
    finish();
    EXPECT_EQ(text("ranking", 0, "site"), "small");
    EXPECT_EQ(text("ranking", 1, "site"), "large");
    EXPECT_EQ(text("ranking", 2, "site"), "tiny");
    EXPECT_DOUBLE_EQ(figure("ranking", 0, "cumulative_failures").value, 0.25);
    EXPECT_DOUBLE_EQ(figure("ranking", 0, "cumulative_failures").high,
                     stats::wilson(10, 40, 0.99).high);
    EXPECT_EQ(figure("ranking", 0, "cumulative_sdc").value, 0);
    EXPECT_EQ(figure("ranking", 1, "cumulative_failures").value, 1);
    EXPECT_EQ(text("protection", 0, "bytes"), "1,100");

    finish({.rank_by = {Outcome::sdc}, .details = true});
    EXPECT_EQ(text("ranking", 0, "site"), "large");
}

TEST_F(Protection, NoFailureIsPutDownToOneOfSeveralFaults) {
    add(4, Outcome::sdc,
        with_faults("target=reg:s1,mask=1,at=insn:5 target=reg:s2,mask=1,at=insn:7"));
    finish();
    EXPECT_FALSE(has_table("ranking") || has_table("registers") || has_table("fault_map"));
}

TEST_F(Protection, AllTargetsTogetherWeighRunsByTheirBits) {
    description.targets = {{"l1d", 0, 1000, 1000, 10, ""}};
    add(6, Outcome::sdc, held_by(small));
    add(4, Outcome::masked);
    description.targets.push_back({"l2", 0, 9000, 9000, 10, ""});
    add(2, Outcome::sdc, held_by(large));
    add(8, Outcome::masked);
    finish();
    EXPECT_EQ(text("variables", 0, "target"), "all");
    EXPECT_EQ(text("variables", 0, "name"), "large");
    EXPECT_DOUBLE_EQ(figure("variables", 0, "share_of_failures").value, 0.75);
}

TEST_F(Protection, ALargeTargetWithoutAFailureCouldStillHoldMost) {
    description.targets = {{"l1d", 0, 1000, 1000, 10, ""}};
    add(100, Outcome::sdc, held_by(small));
    description.targets.push_back({"mem", 0, 1'000'000, 1'000'000, 10, ""});
    add(100, Outcome::masked);
    finish();
    // A rate of 1% in `mem`, which no run need have shown, would leave `small` a share of 1 in 11.
    EXPECT_EQ(figure("variables", 0, "share_of_failures").value, 1);
    EXPECT_LT(figure("variables", 0, "share_of_failures").low, 1.0 / 11);
}

TEST(Targets, AreAddedOnlyIfNoFaultIsInTwo) {
    const auto add_up = [](const std::string& first, const std::string& second) {
        const TargetSummary one = summarize({first, 1, 8, 8, 9, ""}, {{1}}, 0.9, {});
        const TargetSummary other = summarize({second, 1, 8, 8, 9, ""}, {{1}}, 0.9, {});
        return can_be_added(std::array{&one, &other});
    };
    for (const auto& [first, second] : campaign::Facts{{"reg", "l1d"},
                                                       {"reg.int", "reg.fp"},
                                                       {"reg:s1", "reg:s10"},
                                                       {"l1d", "l1d.tag"},
                                                       {"var:a", "var:ab"},
                                                       {"var:a", "reg"}}) {
        EXPECT_TRUE(add_up(first, second) && add_up(second, first)) << first << " " << second;
    }
    for (const auto& [first, second] : campaign::Facts{{"reg", "reg.int"},
                                                       {"reg.int", "reg:s1"},
                                                       {"reg", "prf.int"},
                                                       {"mem", "mem:0-9"},
                                                       {"var:a", "l1d"},
                                                       {"var:a", "var:a.b"}}) {
        EXPECT_FALSE(add_up(first, second) || add_up(second, first)) << first << " " << second;
    }
}

TEST_F(Protection, CodesGoByTheBitsThatARunHitsInOneWord) {
    for (const auto& [faults, parity, secded] : std::vector<std::array<std::string, 3>>{
             {"target=reg:s1,mask=0x10,at=insn:5", "detected", "corrected"},
             {"target=reg:s1,mask=0x11,at=insn:5", "left", "detected"},
             {"target=reg:s1,mask=0x7,at=insn:5", "detected", "left"},
             {"target=reg:s1,kind=stuck1,mask=0x7,at=insn:5", "left", "left"},
             {"target=mem:0x10,mask=1,at=insn:5 target=mem:0x17,mask=1,at=insn:5", "left",
              "detected"},
             {"target=mem:0x17,mask=1,at=insn:5 target=mem:0x18,mask=1,at=insn:5", "detected",
              "corrected"},
             {"target=l1d:1.0+3,mask=1,at=insn:5 target=l1d:1.1+3,mask=2,at=insn:5", "detected",
              "corrected"},
             {"target=l1d:1.0+3,mask=3,at=insn:5 target=l1d:1.0+4,mask=1,at=insn:6", "left",
              "left"},
             {"target=var:x+7,mask=0x101,at=insn:5", "detected", "corrected"}}) {
        records.clear();
        add(1, Outcome::sdc, with_faults(faults));
        finish();
        EXPECT_EQ(figure("codes", 0, parity).value, 1) << faults;
        EXPECT_EQ(figure("codes", 1, secded).value, 1) << faults;
    }
}

TEST_F(Protection, TheMapPutsEachRunAtItsSiteAndTime) {
    add(1, Outcome::masked, with_faults("target=reg:s10,mask=1,at=insn:999"));
    add(2, Outcome::crash, with_faults("target=reg:s10,mask=1,at=insn:998"));
    add(1, Outcome::masked, with_faults("target=reg:s2,mask=1,at=insn:0"));
    finish();
    EXPECT_EQ(text("fault_map", 0, "site") + " " + text("fault_map", 0, "outcome"), "s2 masked");
    EXPECT_EQ(text("fault_map", 1, "site") + " " + text("fault_map", 1, "outcome"), "s10 crash");
    EXPECT_EQ(text("fault_map", 1, "from"), "992");
    EXPECT_EQ(text("fault_map", 1, "failures") + "/" + text("fault_map", 1, "runs"), "2/3");
}

TEST_F(Protection, OnlyNamedMechanismsInTimeCover) {
    description.identity.emplace_back("detect.1", "check");
    description.identity.emplace_back("detect.2", "watchdog");
    description.identity.emplace_back("corrected.1", "vote");
    description.identity.emplace_back("rule.score", "psnr");
    description.notes.emplace_back(campaign::key::detect_within, "100");
    const auto caught = [](const char* detector, std::uint64_t latency, bool wrong_output) {
        return [=](Record& run) {
            run.detector = detector;
            run.latency = latency;
            run.wrong_output = wrong_output;
        };
    };
    add(6, Outcome::detected, caught("check", 100, false));
    add(2, Outcome::detected, caught("watchdog", 7, true));
    add(3, Outcome::detected, caught("check", 101, false));
    add(1, Outcome::detected); // an abort
    add(4, Outcome::crash, with_faults("target=reg:s1,kind=stuck0,mask=1,at=insn:5"));
    add(4, Outcome::sdc, [](Record& run) { run.severity = campaign::Severity::egregious; });
    add(12, Outcome::sdc, [](Record& run) { run.severity = campaign::Severity::tolerable; });
    add(8, Outcome::masked, [](Record& run) { run.corrector = "vote"; });
    finish({});
    EXPECT_DOUBLE_EQ(figure("coverage", 0, "coverage").value, 0.4);
    EXPECT_DOUBLE_EQ(figure("coverage", 0, "coverage").low, stats::wilson(8, 20, 0.99).low);
    EXPECT_EQ(text("coverage", 0, "late"), "3");
    EXPECT_EQ(text("coverage", 0, "after_wrong_output"), "2");
    EXPECT_DOUBLE_EQ(figure("coverage", 1, "coverage").value, 0.3);
    EXPECT_EQ(text("coverage", 3, "kind"), "flip");
    EXPECT_DOUBLE_EQ(figure("coverage", 3, "coverage").value, 0.5);
    EXPECT_EQ(figure("coverage", 6, "coverage").value, 0);
    EXPECT_DOUBLE_EQ(figure("severity", 0, "egregious").value, 0.1);
    EXPECT_DOUBLE_EQ(figure("severity", 0, "egregious_share_of_sdc").value, 0.25);
    EXPECT_DOUBLE_EQ(figure("corrections", 0, "rate").value, 0.2);

    finish({.detect_within = "101"});
    EXPECT_DOUBLE_EQ(figure("coverage", 0, "coverage").value, 0.55);
}

} // namespace
} // namespace upset::report
