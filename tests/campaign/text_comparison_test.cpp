#include "campaign/judge.hpp"
#include "campaign/toy_backend.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace upset::campaign {
namespace {

using namespace std::string_view_literals;

OutputRules ignoring(std::string pattern) {
    OutputRules rules;
    rules.ignore_lines = {std::move(pattern)};
    return rules;
}

TEST(TextComparison, ToleratesNumbersAndTheirPaddingButNothingElse) {
    OutputRules rules;
    rules.relative_tolerance = 0.01;
    rules.absolute_tolerance = 0.001;
    const TextComparison comparison(rules);
    for (const auto& [golden, given] : {std::pair("x = 100\n", "x = 101\n"),
                                        {"-1e3,5", "-1.005E+3,5"},
                                        {"a  9.99 b", "a 10.01 b"},
                                        {"(0.0)", "(-0.0001)"},
                                        {" .5ms", " .501ms"},
                                        {"2nd 200", "2nd 199"}}) {
        EXPECT_TRUE(comparison.accepts(golden, given)) << given;
    }
    for (const auto& [golden, given] : {std::pair("100", "102"),
                                        {"100", "-100"},
                                        {"x 1", "y 1"},
                                        {"1.0", "nan"},
                                        {"1.0", "1e99999"},
                                        {"ab1000", "ab1001"},
                                        {"1000ab", "1001ab"},
                                        {"0x1000", "0x1001"},
                                        {"1\n", "1"},
                                        {"1\n", "1\n1\n"},
                                        {"1 2", "1"},
                                        {"a b", "a  b"},
                                        {"1.2.1000", "1.2.1001"},
                                        {"1", ""}}) {
        EXPECT_FALSE(comparison.accepts(golden, given)) << given;
    }
    EXPECT_FALSE(comparison.accepts("\0 1000"sv, "\0 1001"sv));
}

TEST(TextComparison, TellsLargeIntegersApart) {
    OutputRules rules;
    rules.absolute_tolerance = 0.5;
    EXPECT_FALSE(TextComparison(rules).accepts("18446744073709551614", "18446744073709551615"));
}

TEST(TextComparison, SearchesLongLinesAndPastANul) {
    const TextComparison comparison(ignoring("^x+$|skip$"));
    EXPECT_TRUE(comparison.accepts("a\n", std::string(2'000'000, 'x') + "\na\n"));
    EXPECT_TRUE(comparison.accepts("a\n", "a\n\0\xff skip\r\n"sv));
    EXPECT_FALSE(comparison.accepts("a\n", "a\nx\0y\n"sv));
}

RC_GTEST_PROP(TextComparison, AcceptsWhatIsEqualOnceIgnoredLinesAreDropped, ()) {
    const auto lines =
        rc::gen::resize(6, rc::gen::container<std::vector<std::string>>(
                               rc::gen::element<std::string>("a\n", "a\n", "\n", "#1\n", "#2\n")));
    std::array<std::string, 2> whole;
    std::array<std::string, 2> kept;
    for (std::size_t side = 0; side < 2; ++side) {
        for (const std::string& line : *lines) {
            whole.at(side) += line;
            kept.at(side) += line.starts_with('#') ? "" : line;
        }
    }
    const TextComparison comparison(ignoring("^#"));
    RC_ASSERT(comparison.accepts(whole[0], whole[1]) == (kept[0] == kept[1]));
    RC_ASSERT(comparison.accepts_start(whole[0], whole[1]) == kept[0].starts_with(kept[1]));
}

TEST(Judge, DoubtsAFileThatTheGoldenRunMayHaveRewritten) {
    GoldenRun golden;
    golden.result.outputs = {output("<stdout>", "abc"), output("file", "123")};
    const Judge judge(golden);
    EXPECT_EQ(judge.is_wrong_so_far({output("<stdout>", "ab"), output("file", "")}), false);
    EXPECT_EQ(judge.is_wrong_so_far({output("<stdout>", "ax"), output("file", "9")}), true);
    EXPECT_EQ(judge.is_wrong_so_far({output("<stdout>", "ab"), output("file", "9")}), std::nullopt);
    EXPECT_EQ(judge.is_wrong_so_far({}), std::nullopt);
    golden.only_appends = true;
    EXPECT_EQ(judge.is_wrong_so_far({output("<stdout>", "ab"), output("file", "9")}), true);
}

} // namespace
} // namespace upset::campaign
