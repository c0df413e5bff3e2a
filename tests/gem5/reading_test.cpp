// What the back end makes of gem5's text, and what it refuses without gem5.
#include "backend/gem5/log.hpp"
#include "backend/gem5/preset.hpp"
#include "backend/gem5/statistics.hpp"
#include "common/error.hpp"

#include <gtest/gtest.h>

namespace upset::gem5 {
namespace {

TEST(Gem5Log, AGuestsTrapIsTheSignalThatLinuxWouldSend) {
    for (const auto& [line, signal] : std::vector<std::pair<std::string, int>>{
             {"src/sim/faults.cc:1: panic: Page table fault when accessing virtual address 0x8",
              11},
             {"src/sim/faults.cc:1: panic: fault (Divide-Error) detected @ PC", 8},
             {"src/arch/riscv/faults.cc:1: panic: Unknown instruction 0x0 at pc (0x10)", 4},
             {"src/arch/x86/faults.cc:1: panic: Tried to read unmapped address 0.", 11},
             {"src/arch/arm/faults.cc:1: panic: Attempted to execute unknown instruction", 4},
             {"src/sim/syscall_desc.hh:1: fatal: Syscall 9999 out of range", 31},
         }) {
        EXPECT_EQ(guest_signal_in("warn: x\n" + line + "\nMemory Usage: 1 KBytes\n"), signal)
            << line;
    }
}

TEST(Gem5Log, AFailureOfGem5ItselfIsNoSignal) {
    for (const char* log : {
             "src/sim/faults.cc:1: panic: assert(x) failed",
             "gem5.opt: src/mem/packet.hh:1: void f(): Assertion `x' failed.",
             "src/cpu/o3/rename.cc:1: panic: Invalid source register",
             "src/arch/riscv/faults.cc:1: warn: something at pc 0",
             "",
         }) {
        EXPECT_EQ(guest_signal_in(log), std::nullopt) << log;
    }
}

TEST(Gem5Statistics, CountersComeFromTheLastDump) {
    const auto counters = counters_in(R"(
---------- Begin Simulation Statistics ----------
c.numCycles 1 # x
c.commitStats0.committedInstType::IntDiv 9 # x
---------- Begin Simulation Statistics ----------
simTicks      5000000000000  # x
simFreq       1000000000000  # x
c.numCycles   70             # x
c.commitStats0.numInsts 60
c.commitStats0.committedInstType::IntAlu        30 50.00% 50.00% # x
c.commitStats0.committedInstType::FloatAdd      1
c.commitStats0.committedInstType::FloatMemRead  2
c.commitStats0.committedInstType::FloatMemWrite 4
c.commitStats0.committedInstType::SimdFloatMult 8
c.commitStats0.committedControl::IsControl         10
c.commitStats0.committedControl::IsCondControl     6
c.commitStats0.committedControl::IsIndirectControl 1
c.mmu.dtb.rdMisses 2
c.mmu.dtb.wrMisses 3
d.overallMisses::total 11
d.overallMissRate::total nan
)",
                                      {"c", "i", "d"});
    EXPECT_EQ(counters.size(), 20);
    for (const auto& [name, value] : std::map<std::string, std::uint64_t>{
             {"mcycle", 70},
             {"mtime", 5'000'000'000},
             {"minstret", 60},
             {"mhpmcounter8", 20},
             {"mhpmcounter10", 3},
             {"mhpmcounter13", 0},
             {"mhpmcounter14", 6},
             {"mhpmcounter15", 9},
             {"mhpmcounter28", 11},
             {"mhpmcounter31", 5},
         }) {
        EXPECT_EQ(counters.at(name), value) << name;
    }
}

TEST(Gem5Statistics, ADumpWithoutTheCpuIsAnError) {
    EXPECT_THROW(counters_in("", {"c", "", ""}), std::runtime_error);
}

TEST(Gem5Preset, FiguresOutOfRangeAreRefused) {
    const auto figures = [](const char* model, const char* key, const char* value) {
        return preset_figures({"gem5", model, {{key, value}}, {}, {}});
    };
    EXPECT_EQ(figures("o3", "l1d.size", "32KiB").at("l1d.size"), 32768);
    EXPECT_THROW(figures("o3", "l1d.size", "48KiB"), InputError);
    EXPECT_THROW(figures("o3", "l1d.ways", "0"), InputError);
    EXPECT_THROW(figures("timing", "rob.entries", "64"), InputError);
    EXPECT_THROW(figures("inorder", "l1d.ways", "2"), InputError);
}

TEST(Gem5Backend, AMissingBinaryIsRefused) {
    campaign::Workload workload;
    workload.command = {UPSET_GUESTS "/known_register"};
    EXPECT_THROW(make_backend(workload, {"./absent/gem5.opt", "o3", {}, {}, {}}), InputError);
}

} // namespace
} // namespace upset::gem5
