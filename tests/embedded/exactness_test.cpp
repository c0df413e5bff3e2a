// Acceleration changes no result, whatever the faults.
#include "differential/programs.hpp"
#include "differential/transcript.hpp"
#include "embedded/harness.hpp"
#include "fault/draw.hpp"
#include "support/short_examples.hpp"

#include <algorithm>
#include <fmt/core.h>
#include <gtest/gtest.h>

namespace upset::test {
namespace {

using campaign::RunResult;
using fault::Clock;

const embedded::MachineChoice small_caches{
    "inorder", {{"l1i.size", "1KiB"}, {"l1d.size", "2KiB"}, {"l2.size", "8KiB"}, {"l2.ways", "4"}}};

const embedded::MachineChoice small_pipeline{"o3",
                                             {{"l1i.size", "1KiB"},
                                              {"l1d.size", "2KiB"},
                                              {"l2.size", "8KiB"},
                                              {"l2.ways", "4"},
                                              {"rob.entries", "40"},
                                              {"lq.entries", "6"},
                                              {"sq.entries", "5"},
                                              {"prf.int.entries", "56"},
                                              {"prf.fp.entries", "40"}}};

/// Mixes targets, kinds, clocks and durations within one run, as no sampled campaign does.
class WildFaults {
public:
    WildFaults(campaign::Backend& backend, std::vector<std::string> functions)
        : backend_(backend), functions_(std::move(functions)) {
        for (const auto& target : backend.targets()) {
            if (target.bits != 0) {
                for (const bool valid_only : {false, true}) {
                    groups_.push_back(
                        backend.space(target.name, {true, valid_only}).groups.front());
                }
            }
        }
    }

    campaign::FaultList draw(std::size_t run) {
        fault::Random random(1, "wild", run);
        campaign::FaultList faults(random.below(4) == 0 ? 2 + random.below(6) : 1);
        std::ranges::generate(faults, [&] { return draw_fault(random); });
        return faults;
    }

private:
    fault::Fault draw_fault(fault::Random& random) {
        const campaign::CellGroup& group = groups_[random.below(groups_.size())];
        const unsigned bits = random.below(8) == 0 ? fault::random_bits : 1;
        fault::Fault fault{group.site(random.below(group.cells)),
                           {fault::Kind::flip, fault::draw_mask(random, group.cell_bits, bits)},
                           draw_trigger(random),
                           {}};
        if (random.below(4) == 0) {
            fault.effect.kind = static_cast<fault::Kind>(random.below(3));
            const std::uint64_t span = random.below(3000);
            fault.duration = std::array<fault::Duration, 3>{
                {{fault::Duration::permanent, 0},
                 {span, 0},
                 {span, span + 1 + random.below(50'000)}}}[random.below(3)];
        }
        return fault;
    }

    fault::Trigger draw_trigger(fault::Random& random) {
        const campaign::GoldenRun& golden = backend_.golden();
        const auto choice = random.below(12);
        if (choice == 0 && !functions_.empty()) {
            return {Clock::visit, random.below(6), functions_[random.below(functions_.size())]};
        }
        if (choice < 4) {
            return {choice == 1 ? Clock::time : Clock::instruction,
                    random.below((choice == 1 && backend_.clock() == Clock::time
                                      ? golden.duration
                                      : golden.instructions) +
                                 9),
                    ""};
        }
        return {backend_.clock(), random.below(golden.duration), ""};
    }

    campaign::Backend& backend_;
    std::vector<std::string> functions_;
    std::vector<campaign::CellGroup> groups_;
};

std::string evidence(const RunResult& result) {
    std::string text =
        fmt::format("{} {} {} '{}' {} {}", result.injected, name_of(result.ending), result.code,
                    result.detector, result.pc.value_or(0), result.latency.value_or(0));
    for (const campaign::Epochs& epochs : {result.epochs, result.epoch_cycles}) {
        for (const auto event :
             {epochs.injection, epochs.first_access, epochs.first_effect, epochs.end}) {
            text += event ? fmt::format(" @{}", *event) : " -";
        }
    }
    text += fmt::format(" {} {}", static_cast<int>(result.part),
                        result.reader != nullptr ? result.reader->pc : 0);
    for (const auto& [name, value] : result.counters) {
        text += fmt::format(" {}", value);
    }
    for (const campaign::Output& output : result.outputs) {
        text += fmt::format(" {}={:x}", output.name, std::hash<std::string>()(*output.bytes));
    }
    return text;
}

/// UPSET_EXACTNESS_SCALE multiplies the runs.
std::size_t scaled(std::size_t runs) {
    const char* scale = std::getenv("UPSET_EXACTNESS_SCALE");
    return runs * (scale != nullptr ? std::stoul(scale) : 1);
}

using StepCounts = std::map<std::string, std::size_t>;

void compare(campaign::Workload workload, const embedded::MachineChoice& machine, std::size_t count,
             const std::vector<std::string>& functions, StepCounts& steps) {
    SCOPED_TRACE(workload.command.front() + " on " + machine.model);
    const auto fast = embedded::make_backend(workload, machine);
    workload.acceleration = campaign::Acceleration::none;
    const auto plain = embedded::make_backend(workload, machine);

    WildFaults faults(*fast, functions);
    std::vector<campaign::FaultList> runs;
    for (std::size_t run = 0; run < scaled(count); ++run) {
        runs.push_back(faults.draw(run));
        // Its twin one tick later is often the same experiment.
        if (run % 16 == 0) {
            runs.push_back(runs.back());
            ++runs.back().front().trigger.count;
        }
    }
    const std::vector<RunResult> results = run_all(*fast, runs);
    const std::vector<RunResult> expected = run_all(*plain, runs);
    for (std::size_t run = 0; run < runs.size(); ++run) {
        ++steps[results[run].decided_by];
        ASSERT_EQ(evidence(results[run]), evidence(expected[run]))
            << fault::to_string(runs[run]) << " by " << results[run].decided_by;
    }
}

void compare_examples(const std::vector<embedded::MachineChoice>& machines, std::size_t count,
                      const std::vector<const char*>& expected_steps) {
    StepCounts steps;
    for (const auto& command : short_examples()) {
        campaign::Workload workload = workload_for(command);
        workload.detectors = {"abort"};
        for (const auto& machine : machines) {
            compare(workload, machine, count, {"main", "memcpy", "printf", "exit"}, steps);
        }
    }
    for (const char* step : expected_steps) {
        EXPECT_GT(steps[step], 0) << step;
        testing::Test::RecordProperty(step, static_cast<int>(steps[step]));
    }
}

TEST(Acceleration, ChangesNoResultOfTheExamplesAndUsesEveryStep) {
    compare_examples(
        {{"functional", {}}, {}, small_caches}, 400,
        {"prune", "start-late", "hand-over", "slice", "converge", "carry", "hang", "share"});
}

TEST(Acceleration, ChangesNoResultOfTheExamplesOutOfOrder) {
    compare_examples({small_pipeline}, 50, {"prune", "start-late", "hand-over", "converge"});
}

TEST(Acceleration, ChangesNoResultOfAnyObserverOrLossyMode) {
    using campaign::Observer;
    const std::vector<std::pair<Observer, campaign::LossyModes>> modes{
        {Observer::program_flow, {}},       {Observer::timed_program_flow, {}},
        {Observer::program_flow, {300, 5}}, {Observer::output, {2000, 3}},
        {Observer::output, {300, 5, true}}, {Observer::output, {{}, {}, true}}};
    StepCounts steps;
    for (const auto& [observer, lossy] : modes) {
        campaign::Workload workload = workload_for({UPSET_EXAMPLES "/sort", "40"});
        workload.observer = observer;
        workload.lossy = lossy;
        compare(workload, small_pipeline, 200, {"main", "memcpy"}, steps);
        if (lossy == campaign::LossyModes()) {
            compare(workload, small_caches, 200, {"main", "memcpy"}, steps);
        }
    }
}

TEST(Acceleration, ChangesNoResultWithFewerSteps) {
    StepCounts steps;
    for (const auto level : {campaign::Acceleration::prune, campaign::Acceleration::start_late}) {
        campaign::Workload workload = workload_for({UPSET_EXAMPLES "/sort", "40"});
        workload.acceleration = level;
        compare(workload, small_pipeline, 100, {"main"}, steps);
    }
    for (const char* step : {"prune", "simulation", "start-late"}) {
        EXPECT_GT(steps[step], 0) << step;
    }
    EXPECT_EQ(steps["converge"] + steps["hand-over"], 0);
}

TEST(Acceleration, ChangesNoResultOfFirmware) {
    const std::vector<std::pair<std::string, std::string>> part{
        {"mem.size", "2MiB"},
        {"board.clock", "30MHz"},
        {"board.register.all.address", "0x40000000"},
        {"board.register.all.size", "32"},
        {"board.register.all.kind", "output"},
        {"board.input.key.time", "2.5ms"},
        {"board.input.key.text", "go"},
        {"board.watchdog.address", "0x40001000"},
        {"board.watchdog.timeout", "3ms"}};
    StepCounts steps;
    for (const auto& [name, firmware] :
         std::vector<std::pair<std::string, embedded::FirmwareChoice>>{
             {"part-rv32", {{"time:12.5ms"}, {"total"}}},
             {"part-rv64", {{"control#9"}}},
             {"part-rv32", {{"text:tick 7"}}},
             {"machine-rv32", {}},
             {"machine-rv64", {}}}) {
        for (embedded::MachineChoice machine :
             {embedded::MachineChoice{"functional", {}}, small_caches, small_pipeline}) {
            machine.settings.insert(machine.settings.end(), part.begin(), part.end());
            machine.firmware = firmware;
            compare(workload_for({UPSET_FIRMWARE "/" + name}), machine,
                    machine.model == "o3" ? 80 : 300, {"main", "handle"}, steps);
        }
    }
    for (const char* step : {"prune", "hand-over", "slice", "converge", "carry"}) {
        EXPECT_GT(steps[step], 0) << step;
    }
}

TEST(Acceleration, ChangesNoCounter) {
    StepCounts steps;
    campaign::Workload workload = workload_for({UPSET_EXAMPLES "/sort", "300"});
    workload.counters = true;
    compare(workload, small_caches, 500, {"main"}, steps);
    workload.command.back() = "40";
    compare(workload, small_pipeline, 200, {"main"}, steps);
}

TEST(Acceleration, ChangesNoResultOfGeneratedPrograms) {
    StepCounts steps;
    for (std::uint64_t seed = 0; seed < 8; ++seed) {
        const ProgramFile file(structured_program(seed, Rewriting::unfenced));
        compare(workload_for({file.path()}), small_caches, 200, {}, steps);
        compare(workload_for({file.path()}), small_pipeline, 60, {}, steps);
    }
}

TEST(Acceleration, ChangesNoResultWithSignalsFilesAndMappings) {
    StepCounts steps;
    for (const char* name : {"linux_signals", "linux_names", "linux_process.dynamic"}) {
        compare(guest(name), small_caches, 300, {"main"}, steps);
    }
    compare(guest("linux_signals"), small_pipeline, 100, {"main"}, steps);
}

} // namespace
} // namespace upset::test
