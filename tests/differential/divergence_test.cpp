// A machine finds a fault's first effect by itself. Here a fault-free machine beside it must agree.
#include "differential/dice.hpp"
#include "differential/programs.hpp"
#include "differential/simulation.hpp"
#include "sim/isa/riscv.hpp"
#include "sim/pipeline/pipeline.hpp"

#include <fmt/core.h>

namespace upset::test {
namespace {

using sim::Machine;

constexpr std::uint64_t watched_instructions = 1500;
const sim::Figures tiny_caches{{"l1i.size", "256"}, {"l1d.size", "256"}, {"l2.size", "1KiB"}};

/// Flips a bit of a register, of a cache block or of memory, or sticks it.
void inject(Machine& machine, Dice dice) {
    const std::uint64_t mask = std::uint64_t{1} << dice.below(8);
    const bool sticks = dice.one_in(2);
    const Forcing forcing =
        sticks ? dice.pick({Forcing::set(mask), Forcing::clear(mask)}) : Forcing::flip(mask);
    if (dice.one_in(3)) {
        const auto index = static_cast<sim::Register>(1 + dice.below(sim::register_count - 1));
        if (sim::Pipeline* pipeline = machine.pipeline()) {
            pipeline->hold(pipeline->committed_cell(index), sticks ? forcing : Forcing());
            pipeline->strike(pipeline->committed_cell(index), forcing);
        } else {
            machine.hold_register(index, sticks ? forcing : Forcing());
            machine.strike_register(index, forcing);
        }
        return;
    }
    const sim::Level level = sim::cache_levels.at(dice.below(3));
    const sim::Slot slots = machine.memory().hierarchy().tags(level).shape().slots();
    const sim::Cell cell{{level, dice.below(slots)}, static_cast<std::uint8_t>(dice.below(65))};
    if (sticks) {
        machine.hold(cell, forcing);
    }
    machine.strike(cell, forcing);
}

/// All that the next instruction takes in. It spoils the machine's caches by looking.
std::vector<std::uint64_t> inputs_of_next(Machine& machine) {
    const sim::CpuState& cpu = machine.cpu();
    sim::MemorySystem& memory = machine.memory();
    std::uint64_t low = 0;
    std::uint64_t high = 0;
    if (!memory.load<sim::Access::fetch>(VirtualAddress(cpu.pc), 2, low) ||
        (sim::riscv::instruction_length(low) == 4 &&
         !memory.load<sim::Access::fetch>(VirtualAddress(cpu.pc + 2), 2, high))) {
        return {cpu.pc};
    }
    const sim::Operation operation = sim::riscv::decode(high << 16 | low);
    std::vector<std::uint64_t> inputs{cpu.pc,
                                      low,
                                      high,
                                      cpu.registers.at(operation.a),
                                      cpu.registers.at(operation.b),
                                      cpu.registers.at(operation.c)};
    const sim::Group group = group_of(operation.code);
    const std::uint64_t address = cpu.registers.at(operation.a) + operation.immediate;
    const bool loads = group == sim::Group::memory
                           ? operation.code != sim::Opcode::store
                           : group == sim::Group::atomic && address % operation.width == 0 &&
                                 operation.code != sim::Opcode::store_conditional;
    std::uint64_t data = 0;
    if (loads && memory.load<sim::Access::load>(VirtualAddress(address), operation.width, data)) {
        inputs.push_back(data);
    }
    return inputs;
}

/// Calls `check(faulty, start, dice)` at many points of generated programs.
template <class Check>
void for_many_starts(const char* model, const Check& check) {
    const auto config = sim::MachineConfig::make(model, tiny_caches);
    for (const std::uint64_t seed : seeds(2)) {
        const ProgramFile file(structured_program(seed, Rewriting::unfenced));
        Machine golden(config);
        Machine faulty(config, sim::Engine::eager_jit);
        load(golden, file);
        for (std::uint64_t round = 0; round < 150 && !testing::Test::HasFailure(); ++round) {
            SCOPED_TRACE(fmt::format("seed {}, round {}", seed, round));
            golden.run({InstructionCount(golden.cpu().retired + 37)});
            const sim::Snapshot start = golden.snapshot();
            check(golden, faulty, start, Dice((seed << 32) + round));
            golden.restore(start);
        }
    }
}

TEST(Divergence, IsTheFirstInstructionWithAnotherInput) {
    Machine probe(sim::MachineConfig::make("inorder", tiny_caches));
    const auto inputs = [&](Machine& machine) {
        probe.restore(machine.snapshot());
        return inputs_of_next(probe);
    };
    int found = 0;
    for_many_starts("inorder", [&](Machine& golden, Machine& faulty, const sim::Snapshot& start,
                                   const Dice& dice) {
        faulty.restore(start);
        faulty.watch_flow();
        inject(faulty, dice);
        faulty.run({InstructionCount(start.cpu.retired + watched_instructions)});
        const auto divergence = faulty.divergence();

        faulty.restore(start);
        inject(faulty, dice);
        // What the kernel reads is beyond this comparison, which therefore ends at a trap.
        while (golden.cpu().retired < start.cpu.retired + watched_instructions &&
               golden.cpu().idle_time == start.cpu.idle_time) {
            const InstructionCount count(golden.cpu().retired);
            if (inputs(golden) != inputs(faulty)) {
                ASSERT_TRUE(divergence);
                EXPECT_EQ(divergence.value().position.instruction, count);
                EXPECT_EQ(divergence.value().pc, golden.cpu().pc);
                ++found;
                return;
            }
            ASSERT_FALSE(divergence && divergence->position.instruction < count);
            golden.step();
            faulty.step();
        }
    });
    EXPECT_GT(found, 10);
}

TEST(Divergence, ComesBeforeAnyOtherPathOrOutputOfAPipeline) {
    std::array<int, 2> runs{};
    for_many_starts(
        "o3", [&](Machine& golden, Machine& faulty, const sim::Snapshot& start, const Dice& dice) {
            faulty.restore(start);
            faulty.watch_flow();
            inject(faulty, dice);
            while (!faulty.divergence() && !golden.has_ended()) {
                ASSERT_EQ(faulty.cpu().pc, golden.cpu().pc);
                golden.step();
                faulty.step();
            }
            if (!faulty.divergence()) {
                EXPECT_EQ(transcript_of(faulty), transcript_of(golden));
            }
            ++runs.at(faulty.divergence() ? 1 : 0);
        });
    EXPECT_GT(std::ranges::min(runs), 10);
}

} // namespace
} // namespace upset::test
