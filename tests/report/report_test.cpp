#include "report/analysis/analyse.hpp"
#include "report/formats.hpp"
#include "report/terminal.hpp"
#include "store/scratch_database.hpp"

#include <sstream>

namespace upset::report {
namespace {

using campaign::Outcome;
using Text = store::ScratchDatabase;

/// 60 masked, 30 sdc, 10 crashes and 25 not injected.
constexpr store::Tally counts{{60, 30, 0, 0, 10, 0, 0, 0, 0, 25}};

bool has(const std::string& text, std::string_view part) {
    return text.find(part) != std::string::npos;
}

TEST(Rates, LeaveOutWhatWasNotInjected) {
    const TargetSummary target = summarize({"reg", 125, 64, 64, 0, ""}, counts, 0.99, 1);
    EXPECT_DOUBLE_EQ(target.not_masked->value, 0.4);
    EXPECT_DOUBLE_EQ(target.rates[1]->high, stats::wilson(30, 100, 0.99).high);
    EXPECT_FALSE(target.rates.back());
    EXPECT_FALSE(target.failing_bit_ticks);
    EXPECT_FALSE(target.fit);
    EXPECT_FALSE(summarize({}, {{0, 0, 0, 0, 0, 0, 0, 0, 0, 9}}, 0.99, {}).not_masked);
}

TEST(Rates, OfATouchedPartAreScaledToTheWhole) {
    const TargetSummary target = summarize({"mem", 125, 8000, 80, 1000, ""}, counts, 0.99, {});
    EXPECT_DOUBLE_EQ(target.not_masked->value, 0.004);
    EXPECT_DOUBLE_EQ(target.rates[0]->value, 0.996);
    EXPECT_DOUBLE_EQ(target.rates[0]->low, 1 - (stats::wilson(40, 100, 0.99).high / 100));
    EXPECT_DOUBLE_EQ(target.rates[1]->value, 0.003);
}

TEST(Rates, IdleMemoryChangesNeitherFailingBitCyclesNorFit) {
    for (const std::uint64_t bits : {2'000'000, 64'000'000}) {
        const auto target = summarize({"mem", 125, bits, 2'000'000, 1000, ""}, counts, 0.99, 50);
        EXPECT_DOUBLE_EQ(target.failing_bit_ticks->value, 0.32 * 2e6 * 1000);
        EXPECT_DOUBLE_EQ(target.fit->value, 0.32 * 2 * 50);
    }
    EXPECT_FALSE(summarize({"reg", 125, 64, 64, 40, "within main"}, counts, 0.99, 50).fit);
}

TEST(Terminal, APercentageNeverRoundsToNoneOrAll) {
    EXPECT_EQ(percent(0.254), "25.4%");
    EXPECT_EQ(percent(1.23e-6), "0.00012%");
    EXPECT_EQ(percent(1 - 1.23e-6), "99.99988%");
    EXPECT_EQ(percent(0), "0%");
    EXPECT_EQ(percent(1), "100%");
}

TEST(Terminal, ControlsAndInvalidBytesBecomeEscapes) {
    EXPECT_EQ(printable("a\x1b[2J\n\xc2\x9b"), R"(a\x1b[2J\n\x9b)");
    EXPECT_EQ(printable("\xff and more"), R"(\xff and more)");
    EXPECT_EQ(printable("end\xff"), R"(end\xff)");
    EXPECT_EQ(printable("größe \"x\" \\"), "größe \"x\" \\");
}

TEST_F(Text, LabelsAnIncompleteOrConditionalCampaign) {
    description.targets[0].condition = "within main";
    store({record(0, Outcome::masked), record(1, Outcome::crash)});
    const std::string text = as_text({{analyse(path)}});
    EXPECT_TRUE(has(text, "2 of 4") && has(text, "INCOMPLETE")) << text;
    EXPECT_TRUE(has(text, "conditional on a fault that strikes within main")) << text;
    store({record(2, Outcome::masked), record(3, Outcome::masked)});
    EXPECT_FALSE(has(as_text({{analyse(path)}}), "INCOMPLETE"));
}

TEST_F(Text, UsersTextStaysText) {
    description.identity[0].second = "\x1b[31m\xff\"";
    campaign::RunRecord run = record(0, Outcome::detected);
    run.detector = "=1+\"2\",\n";
    store({run});
    const Report summaries{{analyse(path)}};
    EXPECT_TRUE(has(as_text(summaries), R"(\x1b[31m\xff")"));
    EXPECT_TRUE(has(as_json(summaries), R"("\u001b[31m\ufffd\"")"));
    std::ostringstream csv;
    write_csv(store::Results(path), csv);
    EXPECT_TRUE(has(csv.str(), R"(0,reg,detected,,,,"'=1+""2"",\n",,,,,,)")) << csv.str();
}

} // namespace
} // namespace upset::report
