// Programs whose answers are known by construction.
#include "common/error.hpp"
#include "embedded/harness.hpp"
#include "fault/random.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <fmt/core.h>
#include <gmock/gmock.h>

namespace upset::test {
namespace {

using campaign::Outcome;

/// Uniform single flips give an AVF whose 99% interval holds `expected`.
void expect_vulnerability(campaign::Backend& backend, const std::string& target, double expected) {
    constexpr std::size_t count = 663;
    const campaign::CellGroup cells = backend.space(target, {}).groups.front();
    std::vector<campaign::FaultList> runs;
    for (std::size_t run = 0; run < count; ++run) {
        fault::Random random(1, target, run);
        runs.push_back({{cells.site(random.below(cells.cells)),
                         {fault::Kind::flip, std::uint64_t{1} << random.below(cells.cell_bits)},
                         {backend.clock(), random.below(backend.golden().duration), ""},
                         {}}});
    }
    const auto failures = std::ranges::count_if(run_all(backend, runs), [&](const auto& result) {
        return classify(backend.golden(), result) != Outcome::masked;
    });
    EXPECT_NEAR(static_cast<double>(failures) / count, expected,
                2.576 * std::sqrt(expected * (1 - expected) / count));
}

TEST(KnownPrograms, ARegisterLiveForHalfOfTheRunHasAnAvfOfAHalf) {
    for (const char* model : {"functional", "inorder", "o3"}) {
        const auto backend = embedded::make_backend(guest("known_register"), {model, {}});
        expect_vulnerability(*backend, "reg:s1", 0.5);
        expect_vulnerability(*backend, "reg:s2", 0);
    }
}

TEST(KnownPrograms, ABufferThatFillsHalfOfTheL1dGivesItAnAvfOfAHalf) {
    expect_vulnerability(*embedded::make_backend(guest("known_cache"), {}), "l1d", 0.5);
    expect_vulnerability(*embedded::make_backend(guest("known_cache"), {"o3", {}}), "l1d", 0.5);
    expect_vulnerability(
        *embedded::make_backend(guest("known_cache"), {"inorder", {{"l1d.size", "128KiB"}}}), "l1d",
        0.25);
}

TEST(KnownPrograms, AFunctionsWindowHasEachCall) {
    const auto backend = embedded::make_backend(guest("known_register"), {"functional", {}});
    const auto spans = backend->spans(campaign::FunctionWindow{"wait"});
    ASSERT_EQ(spans.size(), 2);
    for (const campaign::TimeSpan& span : spans) {
        EXPECT_EQ(span.to - span.from, 2 + (2 * 20000) + 1);
    }
    const auto between = backend->spans(campaign::TriggerWindow{fault::parse_trigger("pc:wait#1"),
                                                                fault::parse_trigger("pc:wait#2")});
    EXPECT_EQ(between.front().from, spans[0].from);
    EXPECT_EQ(between.front().to, spans[1].from);
}

/// The guest counts how many of its 1000 rounds see a wrong bit. A round is 8 instructions.
class Rewriting : public testing::TestWithParam<bool> {
protected:
    static std::unique_ptr<campaign::Backend> start(const std::string& model = "inorder") {
        campaign::Workload workload = guest("known_stuck");
        workload.acceleration =
            GetParam() ? campaign::Acceleration::exact : campaign::Acceleration::none;
        workload.detectors = {"alarm"};
        return embedded::make_backend(workload, {model, {}});
    }

    static std::uint64_t wrong_rounds(const std::string& faults,
                                      const std::string& model = "inorder") {
        const campaign::RunResult result = run_one(*start(model), faults);
        const auto output = std::ranges::find(result.outputs, "<stdout>", &campaign::Output::name);
        std::uint64_t count = ~std::uint64_t{0};
        if (output != result.outputs.end() && output->bytes->size() == sizeof count) {
            std::memcpy(&count, output->bytes->data(), sizeof count);
        }
        return count;
    }

    static Outcome outcome(const std::string& faults) {
        const auto backend = start();
        return classify(backend->golden(), run_one(*backend, faults));
    }
};

TEST_P(Rewriting, AStuckBitOutlastsAThousandWrites) {
    for (const char* site : {"reg:s1", "var:cell+3", "l1d:valid.0+3"}) {
        EXPECT_EQ(wrong_rounds(fmt::format("target={},kind=stuck1,mask=0x10,at=pc:check#1", site)),
                  1000)
            << site;
    }
    EXPECT_EQ(wrong_rounds("target=reg:s1,kind=stuck0,mask=0x10,at=insn:0"), 0);
}

TEST_P(Rewriting, AStuckBitInMemoryShowsUnlessACacheHidesIt) {
    // The program's first frame holds its code, and the second the variable.
    const std::string fault = "target=mem:0x1003,kind=stuck1,mask=1,at=insn:0";
    EXPECT_EQ(wrong_rounds(fault, "functional"), 1000);
    EXPECT_EQ(wrong_rounds(fault, "inorder"), 0);
}

TEST_P(Rewriting, AFlipLastsUntilTheNextWrite) {
    EXPECT_EQ(wrong_rounds("target=reg:s1,kind=flip,mask=1,at=pc:check#500"), 1);
    EXPECT_EQ(wrong_rounds("target=reg:s1,kind=flip,mask=1,at=pc:rewrite#500"), 0);
    EXPECT_EQ(wrong_rounds("target=var:cell,kind=flip,mask=0x100000000,at=pc:check#500"), 1);
}

TEST_P(Rewriting, ATriggerCanFireAtEachVisit) {
    EXPECT_EQ(wrong_rounds("target=reg:s1,kind=flip,mask=1,at=pc:check#*"), 1000);
}

TEST_P(Rewriting, AnIntermittentFaultHoldsForItsSpans) {
    EXPECT_EQ(wrong_rounds("target=reg:s1,kind=stuck1,mask=1,at=pc:rewrite#11,for=80"), 10);
    EXPECT_EQ(wrong_rounds("target=reg:s1,kind=flip,mask=1,at=pc:rewrite#11,for=80"), 10);
    EXPECT_EQ(wrong_rounds("target=var:cell,kind=stuck1,mask=1,at=pc:rewrite#1,for=80,period=800"),
              100);
}

TEST_P(Rewriting, AFlipDoesNotMoveAStuckBit) {
    EXPECT_EQ(wrong_rounds("target=reg:s1,kind=stuck0,mask=1,at=insn:0 "
                           "target=reg:s1,kind=flip,mask=1,at=pc:check#*"),
              0);
}

TEST_P(Rewriting, AFaultThatNeverFiresIsNotInjected) {
    for (const char* trigger : {"pc:check#1001", "insn:9000", "cycle:90000", "time:1ms"}) {
        EXPECT_EQ(outcome(fmt::format("target=reg:s5,kind=flip,mask=1,at={}", trigger)),
                  Outcome::not_injected)
            << trigger;
    }
    EXPECT_EQ(outcome("target=reg:s5,kind=flip,mask=1,at=pc:check#1000"), Outcome::masked);
    EXPECT_EQ(outcome("target=l1d:valid.5+0,kind=flip,mask=1,at=insn:0"), Outcome::not_injected);
}

TEST_P(Rewriting, EachWayToFailHasItsOutcome) {
    EXPECT_EQ(outcome("target=reg:a1,kind=flip,mask=0x40000000,at=insn:99"), Outcome::crash);
    EXPECT_EQ(outcome("target=reg:t0,kind=flip,mask=0x40000000,at=insn:99"), Outcome::timeout);
    EXPECT_EQ(outcome("target=reg:a2,kind=stuck0,mask=8,at=insn:0"), Outcome::no_output);
    EXPECT_EQ(outcome("target=reg:t1,kind=flip,mask=1,at=insn:99"), Outcome::sdc);
    // Without the call to exit, the program runs into its detector.
    EXPECT_EQ(outcome("target=reg:a7,kind=stuck1,mask=0x1000,at=insn:0"), Outcome::detected);
}

TEST_P(Rewriting, ACrashKeepsItsPlaceAndLatency) {
    const auto backend = start();
    const auto result =
        run_one(*backend, "target=reg:a1,kind=flip,mask=0x40000000,at=pc:rewrite#9");
    EXPECT_EQ(result.code, 11);
    EXPECT_EQ(result.latency, 1);
    EXPECT_TRUE(result.pc.has_value());
}

TEST_P(Rewriting, EpochsTellAReadFromAnOverwrite) {
    // Four instructions come before the first round, in which s1 is written first and read fourth.
    const auto backend = start();
    const std::uint64_t end = backend->golden().instructions;
    const auto epochs = [&](const char* site, int moment) {
        return run_one(*backend, fmt::format("target={},kind=flip,mask=1,at=insn:{}", site, moment))
            .epochs;
    };
    EXPECT_EQ(epochs("reg:s1", 5), (campaign::Epochs{5, 7, 7, end}));
    EXPECT_EQ(epochs("reg:s1", 8), (campaign::Epochs{8, 12, {}, end}));
    EXPECT_EQ(epochs("reg:s5", 8), (campaign::Epochs{8, {}, {}, end}));
}

INSTANTIATE_TEST_SUITE_P(WithAndWithoutAcceleration, Rewriting, testing::Bool());

TEST(KnownPrograms, AnInstructionMustFitInTheL1iAndItsTlb) {
    EXPECT_THROW(embedded::make_backend(guest("known_stuck"),
                                        {"inorder", {{"l1i.size", "64"}, {"l1i.ways", "1"}}}),
                 InputError);
    EXPECT_THROW(embedded::make_backend(guest("known_stuck"), {"inorder", {{"tlb.entries", "4"}}}),
                 InputError);
}

TEST(KnownPrograms, ImpossibleSitesAreRefusedByName) {
    const auto backend = embedded::make_backend(guest("known_stuck"), {});
    for (const auto& [site, mask, cause] : std::vector<std::tuple<std::string, int, std::string>>{
             {"reg:x0", 1, "from reg:ra to reg:ft11"},
             {"l1d:512.0+0", 1, "from 0 to 511"},
             {"l1d:0.2+0", 1, "from 0 to 1"},
             {"l1d:0.0+64", 1, "from 0 to 63"},
             {"l1d:0.0", 1, "SET.WAY+BYTE"},
             {"l1d:0.0+0", 256, "its 8 bits"},
             {"l1d.tag:0.0", 1 << 16, "its 16 bits"},
             {"mem:0x20000000", 1, "from 0x0 to 0x1fffffff"},
             {"var:cell+8", 1, "from 0 to 7"},
             {"var:absent", 1, "absent"},
             {"l3:0.0+0", 1, "no site 'l3"}}) {
        const auto fault =
            fault::parse_fault(fmt::format("target={},kind=flip,mask={},at=insn:0", site, mask));
        EXPECT_THAT([&] { backend->check(fault); },
                    testing::ThrowsMessage<InputError>(testing::HasSubstr(cause)));
    }
}

} // namespace
} // namespace upset::test
