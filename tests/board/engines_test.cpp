// Firmware does the same on every engine and machine, interrupts included.
#include "differential/dice.hpp"
#include "sim/core/machine.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <filesystem>

namespace upset::test {
namespace {

using sim::Engine;
using sim::Machine;

struct Variant {
    const char* model;
    Engine engine;
};
constexpr std::array<Variant, 5> variants{{{"functional", Engine::interpreter},
                                           {"functional", Engine::eager_jit},
                                           {"functional", Engine::jit},
                                           {"inorder", Engine::eager_jit},
                                           {"o3", Engine::interpreter}}};

std::unique_ptr<Machine> start(const std::string& path, Variant variant,
                               const sim::board::Config::Figures& figures = {}) {
    const auto program = program::Program::read(path);
    const auto setup =
        std::make_shared<sim::board::Setup>(sim::board::Config::make(figures), program);
    auto config = sim::MachineConfig::make(variant.model);
    config.put_on(*setup);
    auto machine = std::make_unique<Machine>(config, variant.engine);
    machine->load(program, {{path}, {}, setup},
                  std::make_shared<sim::HostFiles>(sim::HostFiles::Options{"", "/dev/null"}));
    return machine;
}

testing::AssertionResult is_alike(Machine& expected, Machine& actual) {
    const sim::CpuState& a = expected.cpu();
    const sim::CpuState& b = actual.cpu();
    if (a.same_control_state(b) && a.differing_registers(b) == 0 && a.retired == b.retired &&
        a.idle_time == b.idle_time && *expected.process().board() == *actual.process().board() &&
        expected.process().termination() == actual.process().termination()) {
        return testing::AssertionSuccess();
    }
    return testing::AssertionFailure()
           << fmt::format("after {} instructions at {:#x}, not {} at {:#x}; registers {:#x}",
                          b.retired, b.pc, a.retired, a.pc, a.differing_registers(b));
}

const sim::board::Config::Figures part{{"ram.main.start", "0x80000000"},
                                       {"ram.main.size", "2MiB"},
                                       {"register.all.address", "0x40000000"},
                                       {"register.all.size", "8KiB"},
                                       {"clock", "30MHz"}};

template <class Check>
void for_each_firmware(const Check& check) {
    for (const char* name : {"machine", "part", "aes", "bits", "fft"}) {
        for (const char* architecture : {"rv32", "rv64"}) {
            const std::string path = fmt::format(UPSET_FIRMWARE "/{}-{}", name, architecture);
            for (const Variant variant : std::span(variants).subspan(1)) {
                SCOPED_TRACE(fmt::format("{} on {}", path, variant.model));
                check(*start(path, variants.front(), part), *start(path, variant, part));
            }
        }
    }
}

TEST(Firmware, IsInTheSameStateWhereverItIsStopped) {
    for_each_firmware([](Machine& expected, Machine& actual) {
        Dice dice(1);
        while (!expected.has_ended() && expected.cpu().retired < 300'000) {
            const std::uint64_t distance = dice.below(dice.pick({4, 400, 40'000}));
            sim::Deadline deadline{InstructionCount(expected.cpu().retired + distance)};
            if (dice.one_in(2)) {
                deadline.guest_time = expected.cpu().guest_time() + (10 * distance);
            }
            expected.run(deadline);
            actual.run(deadline);
            ASSERT_TRUE(is_alike(expected, actual));
        }
    });
}

/// That gives the odd encodings and addresses that no compiler does.
TEST(Firmware, GoesAstrayInTheSameWayAfterFlipsInItsCodeAndRegisters) {
    for_each_firmware([](Machine& expected, Machine& actual) {
        Dice dice(2);
        for (int round = 0; round < 100 && !expected.has_ended(); ++round) {
            const VirtualAddress byte(expected.cpu().pc + dice.below(24));
            const Forcing flip = Forcing::flip(1U << dice.below(8));
            const auto index = static_cast<sim::Register>(1 + dice.below(31));
            const std::uint64_t sign = dice.one_in(4) ? ~std::uint64_t{0} << 31 : 0;
            const std::array healthy{expected.snapshot(), actual.snapshot()};
            for (Machine* machine : {&expected, &actual}) {
                machine->strike(byte, flip);
                machine->cpu().registers.at(index) ^= sign;
                machine->flush_pipeline();
                machine->run({.guest_time = machine->cpu().guest_time() + 20'000});
            }
            ASSERT_TRUE(is_alike(expected, actual)) << "round " << round;
            expected.restore(healthy[0]);
            actual.restore(healthy[1]);
            const InstructionCount next(expected.cpu().retired + dice.below(1000));
            expected.run({next});
            actual.run({next});
        }
    });
}

TEST(RiscvTests, PassOnEveryEngine) {
    const char* folder = std::getenv("UPSET_RISCV_TESTS");
    if (folder == nullptr) {
        GTEST_SKIP() << "UPSET_RISCV_TESTS names no folder";
    }
    int count = 0;
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
        if (entry.path().filename().string().find("-p-") != 6 || entry.path().has_extension()) {
            continue;
        }
        ++count;
        for (const Variant variant : variants) {
            const auto machine = start(entry.path(), variant);
            machine->run({.guest_time = 1'000'000});
            EXPECT_EQ(machine->process().termination(), sim::Termination{})
                << entry.path() << " on " << variant.model;
        }
    }
    EXPECT_GT(count, 0);
    RecordProperty("programs", count);
}

} // namespace
} // namespace upset::test
