#include "campaign/record.hpp"
#include "campaign/toy_backend.hpp"

#include <gtest/gtest.h>

namespace upset::campaign {
namespace {

RunResult ended(Ending ending, int code, std::vector<Output> outputs = {}) {
    RunResult result;
    result.injected = true;
    result.ending = ending;
    result.code = code;
    result.outputs = std::move(outputs);
    return result;
}

RunResult wrote(const std::string& out, const std::string& file) {
    return ended(Ending::exit, 1, {output("<stdout>", out), output("file", file)});
}

GoldenRun golden_run() {
    return {wrote("abc", "12345"), 0, 0, {}};
}

TEST(Classify, TakesTheFirstRowThatFits) {
    const GoldenRun golden = golden_run();
    RunResult idle = golden.result;
    idle.injected = false;
    EXPECT_EQ(classify(golden, idle), Outcome::not_injected);
    EXPECT_EQ(classify(golden, ended(Ending::detector, 0)), Outcome::detected);
    EXPECT_EQ(classify(golden, ended(Ending::signal, 6)), Outcome::detected);
    EXPECT_EQ(classify(golden, ended(Ending::exit, 0, golden.result.outputs)), Outcome::detected);
    EXPECT_EQ(classify(golden, ended(Ending::signal, 11)), Outcome::crash);
    EXPECT_EQ(classify(golden, ended(Ending::simulator_failure, 0)), Outcome::assertion);
    EXPECT_EQ(classify(golden, ended(Ending::time_limit, 1)), Outcome::timeout);
    EXPECT_EQ(classify(golden, ended(Ending::output_limit, 1)), Outcome::timeout);
    EXPECT_EQ(classify(golden, wrote("abc", "12345")), Outcome::masked);
    EXPECT_EQ(classify(golden, wrote("", "")), Outcome::no_output);
    EXPECT_EQ(classify(golden, wrote("abc", "")), Outcome::sdc);
    EXPECT_EQ(classify(golden, wrote("12345", "abc")), Outcome::sdc);
}

TEST(Classify, ASilentProgramThatStaysSilentIsMasked) {
    EXPECT_EQ(classify({wrote("", ""), 0, 0, {}}, wrote("", "")), Outcome::masked);
}

TEST(Recorder, CountsChangedMissingAndExtraBytes) {
    const GoldenRun golden = golden_run();
    const Recorder recorder(golden);
    EXPECT_EQ(recorder.record(wrote("abc", "12345")).changed_bytes, 0U);
    EXPECT_EQ(recorder.record(wrote("aXcd", "123")).changed_bytes, 4U);
    const auto renamed = ended(Ending::exit, 1, {output("<stdout>", "abc"), output("g", "12")});
    EXPECT_EQ(recorder.record(renamed).changed_bytes, 7U);
    EXPECT_EQ(recorder.record(ended(Ending::exit, 1)).changed_bytes, 8U);
}

TEST(Recorder, AveragesTheVariationOverTwentyCountersAndSkipsThoseThatWereZero) {
    GoldenRun golden = golden_run();
    golden.result.counters = {{"up", 100}, {"down", 200}, {"same", 7}, {"zero", 0}};
    RunResult faulty = golden.result;
    EXPECT_EQ(Recorder(golden).record(faulty).counter_variation, 0.0);
    faulty.counters = {{"up", 150}, {"down", 150}, {"same", 7}, {"zero", 9}};
    EXPECT_EQ(Recorder(golden).record(faulty).counter_variation, (50.0 + 25.0) / 20);
}

TEST(Recorder, DigestsDependOnBytesAndNotOnSharing) {
    const GoldenRun golden = golden_run();
    const Recorder recorder(golden);
    RunResult shared = wrote("xyz", "12345");
    const auto digest = recorder.record(shared).output_digest;
    shared.outputs[1] = golden.result.outputs[1];
    EXPECT_EQ(recorder.record(shared).output_digest, digest);
    EXPECT_NE(digest, recorder.golden_digest());
    EXPECT_NE(recorder.record(wrote("12345", "xyz")).output_digest, digest);
}

} // namespace
} // namespace upset::campaign
