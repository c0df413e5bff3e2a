// Every engine, on each machine, must give the registers, memory and signals that qemu gives.
#include "differential/programs.hpp"
#include "differential/simulation.hpp"

#include <fmt/core.h>

#include <csignal>
#include <set>

namespace upset::test {
namespace {

using sim::Engine;

/// Returns the signals that the program raised.
std::set<std::uint64_t> expect_agreement(const Image& image, std::uint64_t seed) {
    const ProgramFile file(image);
    const std::string expected = run_under_qemu(file);
    for (const Engine engine : {Engine::interpreter, Engine::eager_jit, Engine::jit}) {
        for (const char* model : {"functional", "inorder", "o3"}) {
            if (engine != Engine::interpreter && model == std::string_view("o3")) {
                continue;
            }
            if (testing::Test::HasFailure()) {
                return {};
            }
            sim::Machine machine(sim::MachineConfig::make(model), engine);
            load(machine, file);
            machine.run(time_limit);
            SCOPED_TRACE(fmt::format("seed {}, {} on {}", seed, name_of(engine), model));
            EXPECT_TRUE(same_transcript(image, expected, transcript_of(machine)));
            EXPECT_EQ(machine.process().termination(), sim::Termination{});
        }
    }
    std::set<std::uint64_t> signals;
    for (const Record& record : records_of(expected)) {
        signals.insert(record.signal);
    }
    return signals;
}

void expect_agreement_on_structured_programs(Rewriting rewriting) {
    std::set<std::uint64_t> signals;
    const auto all_seeds = seeds(8);
    for (const std::uint64_t seed : all_seeds) {
        signals.merge(expect_agreement(structured_program(seed, rewriting), seed));
        ASSERT_FALSE(testing::Test::HasFailure());
    }
    if (all_seeds.size() > 1) {
        EXPECT_EQ(signals, (std::set<std::uint64_t>{SIGILL, SIGTRAP, SIGBUS, SIGSEGV}));
    }
}

TEST(AgreesWithQemu, OnEachOperationOverAwkwardOperands) {
    for (const std::uint64_t seed : seeds(8)) {
        ASSERT_TRUE(expect_agreement(operand_sweeps(seed), seed).contains(SIGTRAP));
    }
}

TEST(AgreesWithQemu, OnEveryCompressedEncodingThatDoesNotJump) {
    for (const std::uint64_t seed : seeds(1)) {
        ASSERT_TRUE(expect_agreement(compressed_sweep(seed), seed).contains(SIGILL));
    }
}

TEST(AgreesWithQemu, OnRandomPrograms) {
    expect_agreement_on_structured_programs(Rewriting::none);
}

TEST(AgreesWithQemu, OnRandomProgramsThatRewriteThemselves) {
    expect_agreement_on_structured_programs(Rewriting::fenced);
}

} // namespace
} // namespace upset::test
