// The JIT must be in the interpreter's state wherever the two are stopped.
#include "differential/dice.hpp"
#include "differential/programs.hpp"
#include "differential/simulation.hpp"

#include <fmt/core.h>

namespace upset::test {
namespace {

using sim::Deadline;
using sim::Engine;
using sim::Machine;
using sim::MachineConfig;

struct Variant {
    const char* name;
    const char* model;
    sim::Figures settings;
    Engine engine;
};

void PrintTo(const Variant& variant, std::ostream* stream) {
    *stream << variant.name;
}

const sim::Figures tiny_caches{{"l1i.size", "256"}, {"l1d.size", "256"}, {"l2.size", "1KiB"}};

Image program_for(std::uint64_t seed) {
    return structured_program(seed, seed % 2 == 0 ? Rewriting::unfenced : Rewriting::none);
}

testing::AssertionResult same_state(Machine& expected, Machine& actual) {
    std::string text;
    const auto compare = [&](const char* name, std::size_t index, auto wanted, auto got) {
        if (wanted != got) {
            text += fmt::format("{} is {:#x}, not {:#x}\n", fmt::format(fmt::runtime(name), index),
                                got, wanted);
        }
    };
    const sim::CpuState& a = expected.cpu();
    const sim::CpuState& b = actual.cpu();
    for (std::size_t i = 0; i < sim::register_count; ++i) {
        compare(i < 32 ? "x{}" : "f{}", i % 32, a.registers[i], b.registers[i]);
    }
    compare("pc", 0, a.pc, b.pc);
    compare("the instruction count", 0, a.retired, b.retired);
    compare("idle time", 0, a.idle_time, b.idle_time);
    compare("the reservation", 0, a.reservation, b.reservation);
    compare("fflags", 0, a.float_flags, b.float_flags);
    compare("frm", 0, a.rounding_mode, b.rounding_mode);
    compare("the cycle count", 0, expected.cycles().value, actual.cycles().value);
    compare("the misprediction count", 0, expected.mispredictions(), actual.mispredictions());
    compare("the output's size", 0, expected.process().output_size(),
            actual.process().output_size());
    for (std::size_t i = 0; i < expected.instruction_mix().counts.size(); ++i) {
        compare("the count of class {}", i, expected.instruction_mix().counts.at(i),
                actual.instruction_mix().counts.at(i));
    }
    if (text.empty()) {
        return testing::AssertionSuccess();
    }
    return testing::AssertionFailure()
           << fmt::format("after {} instructions, at {:#x}:\n", a.retired, a.pc) << text;
}

/// The interpreter and a JIT, side by side.
class Engines : public testing::TestWithParam<Variant> {
protected:
    void start(const ProgramFile& file, std::uint64_t seed) {
        dice = Dice(seed);
        reference.emplace(config, Engine::interpreter);
        tested.emplace(config, GetParam().engine);
        load(*reference, file);
        load(*tested, file);
    }

    /// Runs both to a random deadline, of any of the three kinds.
    testing::AssertionResult advance() {
        const std::uint64_t distance = dice.below(dice.pick({4, 40, 400, 4000}));
        Deadline deadline = time_limit;
        switch (dice.below(3)) {
        case 0: deadline.instruction = InstructionCount(reference->cpu().retired + distance); break;
        case 1: deadline.cycle = reference->cycles() + distance; break;
        default: deadline.guest_time = reference->cpu().guest_time() + distance;
        }
        const sim::Stop stop = reference->run(deadline);
        if (tested->run(deadline) != stop) {
            return testing::AssertionFailure() << "they stopped for different reasons";
        }
        if (reference->cpu().retired > deadline.instruction.value ||
            (stop == sim::Stop::deadline && !reference->has_reached(deadline))) {
            return testing::AssertionFailure() << "the interpreter missed the deadline";
        }
        return same_state(*reference, *tested);
    }

    [[nodiscard]] bool is_running() {
        return !reference->has_ended() && !reference->has_reached(time_limit);
    }

    /// Whatever was done to them on the way, they end as a run that was left alone does.
    void expect_undisturbed_end(const Image& image, const ProgramFile& file) {
        Machine undisturbed(config, Engine::interpreter);
        load(undisturbed, file);
        undisturbed.run(time_limit);
        EXPECT_EQ(undisturbed.process().termination(), sim::Termination{});
        EXPECT_TRUE(same_transcript(image, transcript_of(undisturbed), transcript_of(*tested)));
        EXPECT_TRUE(same_state(undisturbed, *tested));
    }

    MachineConfig config = MachineConfig::make(GetParam().model, GetParam().settings);
    std::optional<Machine> reference;
    std::optional<Machine> tested;
    Dice dice{0};
};

TEST_P(Engines, AgreeAtRandomDeadlines) {
    for (const std::uint64_t seed : seeds(4)) {
        SCOPED_TRACE(fmt::format("seed {}", seed));
        const Image image = program_for(seed);
        const ProgramFile file(image);
        start(file, seed);
        while (is_running()) {
            ASSERT_TRUE(advance());
        }
        expect_undisturbed_end(image, file);
    }
}

TEST_P(Engines, AgreeAtBreakpointsWhileCountingClasses) {
    for (const std::uint64_t seed : seeds(4)) {
        SCOPED_TRACE(fmt::format("seed {}", seed));
        const ProgramFile file(program_for(seed));
        start(file, seed);
        reference->count_instruction_classes();
        tested->count_instruction_classes();
        while (is_running()) {
            // Near the PC, these often fall in code that is already translated.
            const std::uint64_t nearby = reference->cpu().pc - 64 + 2 * dice.below(64);
            for (Machine* machine : {&*reference, &*tested}) {
                machine->step();
                machine->set_breakpoints({nearby, nearby + 2});
            }
            ASSERT_TRUE(advance());
        }
    }
}

TEST_P(Engines, AgreeAfterGivingUpTheTimingModel) {
    for (const std::uint64_t seed : seeds(2)) {
        SCOPED_TRACE(fmt::format("seed {}", seed));
        const ProgramFile file(program_for(seed));
        start(file, seed);
        while (is_running()) {
            const sim::Snapshot timed = tested->snapshot();
            reference->stop_timing();
            tested->stop_timing();
            ASSERT_TRUE(advance());
            reference->restore(timed);
            tested->restore(timed);
            for (int i = 0; i < 5; ++i) {
                ASSERT_TRUE(advance());
            }
        }
    }
}

TEST_P(Engines, AgreeAfterRestoringEachOthersSnapshots) {
    for (const std::uint64_t seed : seeds(2)) {
        SCOPED_TRACE(fmt::format("seed {}", seed));
        const Image image = program_for(seed);
        const ProgramFile file(image);
        start(file, seed);
        std::vector<std::pair<sim::Snapshot, sim::Snapshot>> snapshots;
        for (int restores = 0; is_running();) {
            if (dice.one_in(10)) {
                snapshots.emplace_back(reference->snapshot(), tested->snapshot());
            }
            ASSERT_TRUE(advance());
            if (!snapshots.empty() && restores < 20 && dice.one_in(20)) {
                const auto& [interpreted, translated] = snapshots[dice.below(snapshots.size())];
                reference->restore(translated);
                tested->restore(interpreted);
                ++restores;
                ASSERT_TRUE(same_state(*reference, *tested));
            }
        }
        expect_undisturbed_end(image, file);
    }
}

TEST_P(Engines, RunNoStaleCodeAfterRestoringAnotherProgram) {
    tested.emplace(config, GetParam().engine);
    for (const std::uint64_t seed : seeds(4)) {
        SCOPED_TRACE(fmt::format("seed {}", seed));
        const Image image = program_for(seed);
        const ProgramFile file(image);
        reference.emplace(config, Engine::interpreter);
        load(*reference, file);
        tested->restore(reference->snapshot());
        tested->run(time_limit);
        expect_undisturbed_end(image, file);
    }
}

TEST_P(Engines, AgreeWhileRegisterBitsFlipAndStick) {
    for (const std::uint64_t seed : seeds(8)) {
        SCOPED_TRACE(fmt::format("seed {}", seed));
        const ProgramFile file(program_for(seed));
        start(file, seed);
        while (is_running()) {
            const sim::Snapshot healthy = reference->snapshot();
            const auto index = static_cast<sim::Register>(1 + dice.below(sim::register_count - 1));
            const std::uint64_t mask = std::uint64_t{1} << dice.below(64);
            const Forcing forcing = dice.pick({Forcing::set(mask), Forcing::clear(mask)});
            const bool sticks = dice.one_in(2);
            for (Machine* machine : {&*reference, &*tested}) {
                machine->cpu().registers[index] ^= mask;
                if (sticks) {
                    machine->hold_register(index, forcing);
                    machine->cpu().registers[index] =
                        forcing.apply(machine->cpu().registers[index]);
                }
            }
            for (int i = 0; i < 4 && is_running(); ++i) {
                ASSERT_TRUE(advance()) << "register " << int{index} << ", stuck: " << sticks;
            }
            reference->restore(healthy);
            tested->restore(healthy);
            for (int i = 0; i < 4 && is_running(); ++i) {
                ASSERT_TRUE(advance());
            }
        }
    }
}

INSTANTIATE_TEST_SUITE_P(
    , Engines,
    testing::Values(Variant{"functional", "functional", {}, Engine::jit},
                    Variant{"functional_eager", "functional", {}, Engine::eager_jit},
                    Variant{"inorder", "inorder", {}, Engine::jit},
                    Variant{"inorder_eager", "inorder", {}, Engine::eager_jit},
                    Variant{"tiny_caches_eager", "inorder", tiny_caches, Engine::eager_jit}),
    testing::PrintToStringParamName());

} // namespace
} // namespace upset::test
