// Hardware and software, parts, latencies, undecided runs and counters.
#include "report/formats.hpp"
#include "report/made_campaign.hpp"

namespace upset::report {
namespace {

using campaign::Part;
using Layers = MadeCampaign;

auto showing_after(std::uint64_t cycles, const std::string& site, Part part = Part::none) {
    return [=](Record& run) {
        run.faults = "target=" + site + ",mask=1,at=insn:5";
        run.history.part = part;
        run.history.epochs.first_effect = 9;
        run.history.epoch_cycles = {10, 50, 50 + cycles, {}};
    };
}

auto cut_off(const std::string& site, Part part = Part::none,
             campaign::Ending ending = campaign::Ending::manifestation_limit) {
    return [=](Record& run) {
        run.faults = "target=" + site + ",mask=1,at=insn:5";
        run.history.part = part;
        run.ending = ending;
    };
}

TEST_F(Layers, TheAvfIsTheHardwaresVulnerabilityLessWhatSoftwareMasks) {
    add(60, Outcome::masked);
    add(30, Outcome::masked, showing_after(0, "reg:s1"));
    add(10, Outcome::sdc);
    finish({});
    EXPECT_DOUBLE_EQ(figure("layers", 0, "hardware_vulnerability").value, 0.4);
    EXPECT_DOUBLE_EQ(figure("layers", 0, "software_masking").value, 0.75);
    EXPECT_DOUBLE_EQ(figure("layers", 0, "software_masking").low, stats::wilson(30, 40, 0.99).low);
    EXPECT_FALSE(has_table("ranking"));
}

TEST_F(Layers, AreNotGuessedForABackEndThatDoesNotFollowFaults) {
    description.identity.back().second = "gem5";
    add(4, Outcome::masked);
    finish();
    EXPECT_FALSE(has_table("layers"));
}

TEST_F(Layers, PartsHaveTheirOwnRatesAndManifestationTimes) {
    description.targets = {{"prf.int", 0, 64, 64, 1000, ""}};
    add(8, Outcome::sdc, showing_after(3, "prf.int:7", Part::architectural));
    add(2, Outcome::masked, showing_after(700, "prf.int:7", Part::architectural));
    add(2, Outcome::crash, showing_after(20, "prf.int:9", Part::in_flight));
    add(6, Outcome::masked, [](Record& run) { run.history.part = Part::in_flight; });
    finish();
    EXPECT_EQ(text("parts", 0, "name"), "architectural");
    EXPECT_DOUBLE_EQ(figure("parts", 0, "not_masked").value, 0.8);
    EXPECT_DOUBLE_EQ(figure("parts", 0, "hardware_vulnerability").value, 1);
    EXPECT_EQ(text("parts", 0, "manifestation_90"), "700");
    EXPECT_DOUBLE_EQ(figure("parts", 1, "not_masked").value, 0.25);
    EXPECT_DOUBLE_EQ(figure("parts", 1, "share_of_failures").value, 0.2);
    EXPECT_EQ(text("latencies", 0, "median"), "3");
    EXPECT_EQ(text("latencies", 0, "longest"), "700");
    EXPECT_EQ(text("latencies", 0, "unit"), "cycles");
}

TEST_F(Layers, UndecidedRunsGiveBoundsAndEveryFormatNamesTheLimit) {
    description.identity.emplace_back(campaign::key::idle_limit, "777");
    add(60, Outcome::masked);
    add(10, Outcome::sdc);
    add(30, Outcome::undecided);
    const TargetSummary& target = finish().targets[0];
    EXPECT_DOUBLE_EQ(target.not_masked->value, 0.1);
    EXPECT_DOUBLE_EQ(target.not_masked->open, 0.3);
    EXPECT_DOUBLE_EQ(target.not_masked->low, stats::wilson(10, 100, 0.99).low);
    EXPECT_DOUBLE_EQ(target.not_masked->high, stats::wilson(40, 100, 0.99).high);
    EXPECT_DOUBLE_EQ(target.rates[0]->value, 0.6);
    EXPECT_DOUBLE_EQ(target.failing_bit_ticks->open, 0.3 * 64 * 1000);
    EXPECT_FALSE(has_table("predictions"));
    for (const Format& format : formats) {
        EXPECT_NE(format.render({{summary}}).find("--idle-limit 777"), std::string::npos)
            << format.name;
    }
}

TEST_F(Layers, PredictionsFollowGefinsTable) {
    description.identity.emplace_back(campaign::key::manifestation_limit, "100000");
    description.targets = {{"l2", 0, 64, 64, 1000, ""}};
    add(9, Outcome::sdc, showing_after(100, "l2:1.1+0", Part::instructions));
    add(9, Outcome::masked, showing_after(100, "l2:1.1+0", Part::instructions));
    add(30, Outcome::undecided, cut_off("l2:1.1+0", Part::instructions));
    add(7, Outcome::undecided, cut_off("l2:1.1+0", Part::data));
    add(3, Outcome::undecided,
        cut_off("l2:1.1+0", Part::instructions, campaign::Ending::idle_limit));
    add(42, Outcome::masked);
    description.targets.push_back({"lsq", 0, 64, 64, 1000, ""});
    add(1, Outcome::crash, showing_after(5, "lsq:3.data"));
    add(9, Outcome::undecided, cut_off("lsq:3.data"));
    finish({.predict = true});
    // The 18 effects are 90% of 20, and software masks half.
    EXPECT_DOUBLE_EQ(figure("predictions", 0, "predicted_hardware_vulnerability").value, 0.2);
    EXPECT_DOUBLE_EQ(figure("predictions", 0, "predicted_avf").value, 0.1);
    EXPECT_DOUBLE_EQ(figure("predictions", 0, "predicted_avf").open, 0.1);
    EXPECT_EQ(text("predictions", 1, "predicted_avf"), "10.0%");
    EXPECT_DOUBLE_EQ(summary.targets[1].not_masked->open, 0.9);

    description.identity.back().second = "999";
    finish({.predict = true});
    EXPECT_EQ(text("predictions", 1, "predicted_avf"), "10.0%..100%");
}

TEST_F(Layers, ACounterThresholdIsMeasuredOnRunsThatDidNotChooseIt) {
    description.identity.emplace_back(campaign::key::counters, "true");
    description.identity.emplace_back("golden.counter.mhpmcounter1", "0");
    description.identity.emplace_back("golden.counter.mhpmcounter13", "5");
    const auto varying = [](double even, double odd, std::uint64_t woken) {
        return [=](Record& run) {
            run.counter_variation = run.run % 2 == 0 ? even : odd;
            run.counters = {{"mhpmcounter1", woken}, {"mhpmcounter13", 5}};
        };
    };
    add(8, Outcome::masked, varying(0, 0, 0));
    add(2, Outcome::masked, varying(1, 3, 0));
    add(6, Outcome::sdc, varying(4, 4, 0));
    add(2, Outcome::sdc, varying(2, 0.5, 12));
    finish({});
    EXPECT_EQ(text("counter_variation", 0, "mean_percent"), "0.4");
    EXPECT_EQ(text("counter_variation", 1, "mean_percent"), "3.31");
    EXPECT_DOUBLE_EQ(figure("counter_threshold", 0, "auc").value, 77.0 / 80);
    EXPECT_EQ(text("counter_threshold", 0, "threshold_percent"), "1");
    EXPECT_DOUBLE_EQ(figure("counter_threshold", 0, "sdc_flagged").value, 0.75);
    EXPECT_DOUBLE_EQ(figure("counter_threshold", 0, "masked_flagged").value, 0.2);
    EXPECT_EQ(text("counters_from_zero", 0, "counter"), "mhpmcounter1");
    EXPECT_EQ(text("counters_from_zero", 0, "runs"), "2");
    EXPECT_EQ(text("counters_from_zero", 0, "highest"), "12");
}

} // namespace
} // namespace upset::report
