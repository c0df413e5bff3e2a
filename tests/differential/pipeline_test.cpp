// The out-of-order core must retire what the interpreter runs, whatever its sizes.
#include "differential/dice.hpp"
#include "differential/programs.hpp"
#include "differential/simulation.hpp"
#include "sim/pipeline/pipeline.hpp"
#include "support/short_examples.hpp"

#include <fmt/core.h>

namespace upset::test {
namespace {

using sim::Machine;
using sim::MachineConfig;

struct Core {
    const char* name;
    sim::Figures settings;
};

void PrintTo(const Core& core, std::ostream* stream) {
    *stream << core.name;
}

sim::Figures all_set_to(const char* value, std::initializer_list<const char*> keys,
                        sim::Figures others) {
    for (const char* key : keys) {
        others.emplace_back(key, value);
    }
    return others;
}

class Pipelines : public testing::TestWithParam<Core> {
protected:
    void expect_same_stream(const std::vector<std::string>& command) {
        Machine reference(MachineConfig::make("functional"), sim::Engine::interpreter);
        Machine tested(config);
        for (Machine* machine : {&reference, &tested}) {
            load(*machine, command);
            machine->count_instruction_classes();
        }
        const sim::CpuState& expected = reference.cpu();
        const sim::CpuState& actual = tested.cpu();
        while (!reference.has_ended()) {
            const std::uint64_t pc = expected.pc;
            reference.step();
            tested.step();
            if (!actual.same_control_state(expected) || actual.differing_registers(expected) != 0 ||
                actual.retired != expected.retired || actual.idle_time != expected.idle_time) {
                FAIL() << fmt::format("{} differs after {} instructions, at {:#x}", command.front(),
                                      expected.retired, pc);
            }
        }
        EXPECT_EQ(tested.process().termination(), sim::Termination{});
        EXPECT_EQ(transcript_of(tested), transcript_of(reference));
        EXPECT_EQ(tested.instruction_mix(), reference.instruction_mix());
    }

    MachineConfig config = MachineConfig::make("o3", GetParam().settings);
};

TEST_P(Pipelines, RetireTheInterpretersInstructionsInGeneratedPrograms) {
    for (const std::uint64_t seed : seeds(4)) {
        SCOPED_TRACE(fmt::format("seed {}", seed));
        expect_same_stream({ProgramFile(structured_program(seed, Rewriting::unfenced)).path()});
    }
}

TEST_P(Pipelines, RetireTheInterpretersInstructionsInTheExamples) {
    for (const std::vector<std::string>& command : short_examples()) {
        expect_same_stream(command);
    }
}

TEST_P(Pipelines, KeepTheirTimingThroughStopsAndSnapshots) {
    for (const std::uint64_t seed : seeds(2)) {
        SCOPED_TRACE(fmt::format("seed {}", seed));
        const ProgramFile file(structured_program(seed, Rewriting::unfenced));
        Machine undisturbed(config);
        load(undisturbed, file);
        undisturbed.run(time_limit);

        Dice dice(seed);
        Machine first(config);
        Machine second(config);
        Machine* machine = &first;
        load(first, file);
        while (!machine->has_ended()) {
            const Cycle cycle = machine->cycles() + dice.below(dice.pick({3, 300, 3000}));
            const InstructionCount count(machine->cpu().retired + dice.below(dice.pick({3, 3000})));
            machine->set_breakpoints({machine->cpu().pc + (2 * std::uint64_t{dice.below(32)})});
            if (machine->run({count, cycle}) == sim::Stop::breakpoint) {
                machine->pass_breakpoint();
            }
            ASSERT_LE(machine->cycles(), cycle);
            ASSERT_LE(machine->cpu().retired, count.value);
            if (dice.one_in(8)) {
                const sim::Snapshot snapshot = machine->snapshot();
                machine = machine == &first ? &second : &first;
                machine->restore(snapshot);
            }
        }
        EXPECT_EQ(machine->cycles(), undisturbed.cycles());
        EXPECT_EQ(machine->mispredictions(), undisturbed.mispredictions());
        EXPECT_EQ(transcript_of(*machine), transcript_of(undisturbed));
    }
}

TEST_P(Pipelines, KeepRetiringWhateverTheirCellsHold) {
    // Each instruction could miss all caches, behind a queue of other misses.
    constexpr std::uint64_t longest_pause = 100'000;
    const sim::CellNumbers cells(config.pipeline);
    const std::size_t count = index_of(cells.end) - index_of(cells.first_integer);
    for (const std::uint64_t seed : seeds(2)) {
        const ProgramFile file(structured_program(seed, Rewriting::unfenced));
        Dice dice(seed);
        Machine machine(config);
        load(machine, file);
        for (int round = 0;
             round < 200 && machine.run({.cycle = machine.cycles() + 300}) == sim::Stop::deadline;
             ++round) {
            const sim::Snapshot healthy = machine.snapshot();
            for (int step = 0; step < 100 && !machine.has_ended(); ++step) {
                const sim::PipelineCell cell = cells.first_integer + dice.below(count);
                const std::uint64_t mask = std::uint64_t{1} << dice.below(dice.pick({6, 64}));
                machine.pipeline()->strike(cell, Forcing::flip(mask));
                machine.pipeline()->hold(cell, dice.pick({Forcing(), Forcing::set(mask)}));
                const std::uint64_t time = machine.cpu().guest_time();
                machine.run({.cycle = machine.cycles() + longest_pause, .guest_time = time + 1});
                ASSERT_TRUE(machine.has_ended() || machine.cpu().guest_time() > time);
            }
            machine.restore(healthy);
        }
    }
}

INSTANTIATE_TEST_SUITE_P(
    , Pipelines,
    testing::Values(
        Core{"usual", {}},
        Core{"smallest",
             all_set_to("1",
                        {"width", "fetch.entries", "rob.entries", "iq.entries", "lq.entries",
                         "sq.entries", "storesets.entries", "l1i.mshrs", "l1d.mshrs", "l2.mshrs",
                         "branch.local", "branch.global", "branch.targets", "branch.returns"},
                        {{"prf.int.entries", "33"}, {"prf.fp.entries", "33"}})},
        Core{"tiny_queues",
             all_set_to("2", {"lq.entries", "sq.entries", "storesets.entries", "units.int"},
                        {{"iq.entries", "7"},
                         {"rob.entries", "19"},
                         {"prf.int.entries", "39"},
                         {"l1i.size", "256"},
                         {"l1d.size", "256"},
                         {"l2.size", "1KiB"},
                         {"tlb.latency", "5"}})},
        Core{"huge", all_set_to("1024",
                                {"rob.entries", "iq.entries", "lq.entries", "sq.entries",
                                 "prf.int.entries", "prf.fp.entries"},
                                {{"width", "32"}, {"l1i.latency", "0"}, {"l1d.latency", "0"}})}),
    testing::PrintToStringParamName());

} // namespace
} // namespace upset::test
