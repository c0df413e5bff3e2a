// What the out-of-order machine must do by construction.
#include "campaign/record.hpp"
#include "common/error.hpp"
#include "embedded/harness.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

namespace upset::test {
namespace {

using campaign::Outcome;
using campaign::Part;
using campaign::RunResult;
using Settings = std::vector<std::pair<std::string, std::string>>;

std::unique_ptr<campaign::Backend>
start(const campaign::Workload& workload = guest("known_pipeline"), const Settings& settings = {}) {
    return embedded::make_backend(workload, {"o3", settings});
}

double cycles_in(const std::string& function, const Settings& settings = {}) {
    const campaign::TimeSpan span =
        start(guest("known_pipeline"), settings)->spans(campaign::FunctionWindow{function}).front();
    return static_cast<double>(span.to - span.from);
}

Outcome outcome(const campaign::Workload& workload, const std::string& fault) {
    const auto backend = start(workload);
    return classify(backend->golden(), run_one(*backend, fault));
}

/// One run for each cell of a target.
std::vector<RunResult> flip_each(campaign::Backend& backend, const std::string& target,
                                 std::uint64_t mask, const std::string& trigger) {
    const campaign::CellGroup cells = backend.space(target, {}).groups.front();
    std::vector<campaign::FaultList> runs;
    runs.reserve(cells.cells);
    for (std::uint64_t cell = 0; cell < cells.cells; ++cell) {
        runs.push_back(
            {{cells.site(cell), {fault::Kind::flip, mask}, fault::parse_trigger(trigger), {}}});
    }
    return run_all(backend, runs);
}

// A function's first lines must come from memory, and its loop be learnt.
constexpr double warming_up = 700;

TEST(OutOfOrder, TakesTheLatencyOfEachDependentInstruction) {
    EXPECT_NEAR(cycles_in("dependent_products"), 12'000 * 3, warming_up);
    EXPECT_NEAR(cycles_in("chased_pointers"), 12'000 * (1 + 2), warming_up);
    EXPECT_NEAR(cycles_in("chased_pointers", {{"l1d.latency", "7"}}), 12'000 * (1 + 7), warming_up);
}

TEST(OutOfOrder, OverlapsIndependentInstructionsAsFarAsItsUnitsAllow) {
    EXPECT_NEAR(cycles_in("independent_products"), 12'000.0 / 2, warming_up);
    EXPECT_NEAR(cycles_in("independent_products", {{"units.mul", "1"}}), 12'000, warming_up);
    EXPECT_NEAR(cycles_in("divisions"), 12'000.0 * 20 / 2, warming_up);
}

TEST(OutOfOrder, OverlapsAsManyMissesAsItHasMissRegisters) {
    // Both caches twice, the bus, memory, and the cycle in which a turned-away load starts again.
    constexpr double miss = (2 * 2) + (2 * 20) + 3 + 60 + 1;
    EXPECT_NEAR(cycles_in("misses", {{"l1d.mshrs", "1"}}), 1000 * miss, 2 * warming_up);
    EXPECT_NEAR(cycles_in("misses"), 1000 * miss / 4, 2 * warming_up);
}

TEST(OutOfOrder, ReadsOnAWrongPathWithoutAnyEffect) {
    for (const char* site : {"reg:s3", "var:secret"}) {
        const std::string fault = fmt::format("target={},mask=1,at=insn:0", site);
        const auto backend = start();
        const RunResult result = run_one(*backend, fault);
        EXPECT_EQ(classify(backend->golden(), result), Outcome::masked) << site;
        const campaign::TimeSpan span = backend->spans(campaign::FunctionWindow{"wrong_path"})[0];
        EXPECT_THAT(
            result.epoch_cycles.first_access,
            testing::Optional(testing::AllOf(testing::Ge(span.from), testing::Lt(span.to))));
        EXPECT_EQ(result.epochs.first_effect, std::nullopt);
        const auto in_order = embedded::make_backend(guest("known_pipeline"), {});
        EXPECT_EQ(run_one(*in_order, fault).epochs.first_access, std::nullopt);
    }
}

TEST(OutOfOrder, KeepsOnePhysicalRegisterForEachArchitecturalOne) {
    const auto backend = start();
    std::map<Part, int> parts;
    for (const RunResult& result : flip_each(*backend, "prf.int", 1, "pc:waiting#1")) {
        ++parts[result.part];
        if (result.part == Part::unused) {
            EXPECT_EQ(result.decided_by, "prune");
        }
    }
    EXPECT_EQ(parts[Part::architectural], 31);
    EXPECT_GT(parts[Part::in_flight], 0);
    EXPECT_EQ(parts[Part::architectural] + parts[Part::in_flight] + parts[Part::unused], 256);
}

TEST(OutOfOrder, WritesWhatItsStoreQueueHolds) {
    const auto backend = start();
    const auto failures = [&](std::uint64_t mask) {
        std::vector<std::string> found;
        for (const RunResult& result : flip_each(*backend, "lsq", mask, "pc:waiting#1")) {
            const Outcome outcome = classify(backend->golden(), result);
            if (outcome == Outcome::sdc) {
                found.push_back(
                    *std::ranges::find(result.outputs, "<stdout>", &campaign::Output::name)->bytes);
            } else if (outcome != Outcome::masked) {
                found.emplace_back(name_of(outcome));
            }
        }
        return found;
    };
    using namespace std::string_literals;
    // The entry's data, and then its address.
    EXPECT_THAT(failures(0x20), testing::ElementsAre("\x31\x11\0\0\0\0\0\0"s, std::string(8, 0)));
    EXPECT_THAT(failures(std::uint64_t{1} << 56),
                testing::ElementsAre("\x11\x11\0\0\0\0\0\1"s, "crash"));
}

TEST(OutOfOrder, TellsTheL2sInstructionsFromItsData) {
    const auto backend = start();
    std::map<Part, int> parts;
    for (const RunResult& result : run_all(*backend, [] {
             std::vector<campaign::FaultList> runs;
             runs.reserve(4096);
             for (int block = 0; block < 4096; ++block) {
                 runs.push_back(fault::parse_faults(fmt::format(
                     "target=l2:{}.{}+0,mask=1,at=pc:waiting#1", block / 8, block % 8)));
             }
             return runs;
         }())) {
        ++parts[result.part];
    }
    // The 1000 lines, the two of .data, and a few that a wrong path has read after the loop.
    EXPECT_NEAR(parts[Part::data], 1002 + 16, 16);
    EXPECT_NEAR(parts[Part::instructions], 16, 4);
}

TEST(OutOfOrder, ChangesNoCounterForAFaultThatIsNeverRead) {
    campaign::Workload workload = guest("known_pipeline");
    workload.counters = true;
    workload.acceleration = campaign::Acceleration::none;
    const auto backend = start(workload);
    for (const char* site : {"reg:s5", "prf.fp:100", "lsq:20.data", "l1d:400.1+0", "l1i:100.1+0"}) {
        const RunResult result = run_one(*backend, fmt::format("target={},mask=1,at=insn:9", site));
        EXPECT_EQ(result.counters.size(), 20);
        EXPECT_EQ(campaign::mean_variation(backend->golden().result.counters, result.counters), 0)
            << site;
    }
}

TEST(ProgramFlow, IsCorruptWhereSoftwareMasksAFaultThatARetiredInstructionHasRead) {
    campaign::Workload workload = guest("known_pipeline");
    // The products of this register are thrown away.
    const std::string unused_result = "target=reg:t1,mask=2,at=insn:0";
    EXPECT_EQ(outcome(workload, unused_result), Outcome::masked);
    workload.observer = campaign::Observer::program_flow;
    EXPECT_EQ(outcome(workload, unused_result), Outcome::corrupt);
    EXPECT_EQ(outcome(workload, "target=reg:s3,mask=1,at=insn:0"), Outcome::masked);
}

TEST(ProgramFlow, CountsAnotherMissOnlyIfTimingIsObserved) {
    campaign::Workload workload = guest("known_pipeline");
    // The second line of code becomes invalid, and is needed again after the system call.
    for (const char* model : {"inorder", "o3"}) {
        const auto run = [&](campaign::Observer observer) {
            workload.observer = observer;
            const auto backend = embedded::make_backend(workload, {model, {}});
            return classify(
                backend->golden(),
                run_one(*backend, "target=l1i.tag:valid.1,mask=0x10000,at=pc:waiting#1"));
        };
        EXPECT_EQ(run(campaign::Observer::program_flow), Outcome::masked) << model;
        EXPECT_EQ(run(campaign::Observer::timed_program_flow), Outcome::corrupt) << model;
    }
}

TEST(LossyModes, LeaveARunUndecidedAtALimitOrSwitchThere) {
    campaign::Workload workload = guest("known_pipeline");
    // Nothing reads s4 for some 200,000 cycles, and its store then waits for three divisions.
    const std::string fault = "target=reg:s4,mask=1,at=pc:divisions#1";
    for (const auto& [lossy, expected] :
         std::vector<std::pair<campaign::LossyModes, Outcome>>{{{1000, {}}, Outcome::undecided},
                                                               {{1'000'000, {}}, Outcome::sdc},
                                                               {{{}, 40}, Outcome::undecided},
                                                               {{{}, 200}, Outcome::sdc},
                                                               {{1000, 40, true}, Outcome::sdc}}) {
        workload.lossy = lossy;
        EXPECT_EQ(outcome(workload, fault), expected);
    }
}

TEST(LossyModes, LoseAStuckPhysicalRegisterAtTheSwitch) {
    campaign::Workload workload = guest("known_pipeline");
    // The register holds a product first, and later addresses.
    const std::string fault = "target=prf.int:200,kind=stuck1,mask=0x10000000000,at=insn:100";
    workload.lossy.early_switch = false;
    EXPECT_NE(outcome(workload, fault), Outcome::masked);
    workload.lossy = {0, {}, true};
    EXPECT_EQ(outcome(workload, fault), Outcome::masked);
}

TEST(OutOfOrder, IsNamedWhereAnotherMachineLacksAStructureOrAMode) {
    campaign::Workload workload = guest("known_pipeline");
    const auto names_o3 = testing::ThrowsMessage<InputError>(testing::HasSubstr("--machine o3"));
    EXPECT_THAT([&] { embedded::make_backend(workload, {})->space("lsq", {}); }, names_o3);
    EXPECT_THAT([] { run_one(*start(), "target=prf.int:256,mask=1,at=insn:0"); },
                testing::ThrowsMessage<InputError>(testing::HasSubstr("prf.int:256")));
    workload.lossy.early_switch = true;
    EXPECT_THAT([&] { embedded::make_backend(workload, {}); }, names_o3);
}

} // namespace
} // namespace upset::test
