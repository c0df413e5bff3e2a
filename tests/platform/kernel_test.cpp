// Traps, time, limits and missing features: what a comparison with another Linux cannot show.
#include "common/error.hpp"
#include "platform/guest.hpp"

#include <elf.h>

namespace upset::sim {
namespace {

using Kernel = InFolder;
using Cause = Termination::Cause;
using program::Program;

TEST_F(Kernel, StartsWithArgumentsAndEnvironmentOnTheStack) {
    Guest guest({}, {{"name", "argument"}, {"KEY=value"}});
    const std::uint64_t top_of_stack = guest.cpu.registers[os::stack_pointer];
    EXPECT_EQ(top_of_stack % 16, 0U);
    EXPECT_EQ(guest.word_at(top_of_stack), 2U);
    EXPECT_STREQ(guest.bytes_at(guest.word_at(top_of_stack + 16), 9).c_str(), "argument");
    EXPECT_EQ(guest.word_at(top_of_stack + 24), 0U);
    EXPECT_STREQ(guest.bytes_at(guest.word_at(top_of_stack + 32), 10).c_str(), "KEY=value");
    EXPECT_THROW(Guest({}, {{std::string(3 << 20, 'x')}, {}}), InputError);
}

TEST_F(Kernel, RefusesProgramsThatItCannotRun) {
    const auto refusal = [](const Program& program, const std::string& sysroot) -> std::string {
        try {
            require_runnable(program, sysroot);
            return "";
        } catch (const InputError& error) {
            return error.what();
        }
    };
    const Program dynamic = Program::read(UPSET_GUESTS "/linux_process.dynamic");
    EXPECT_EQ(refusal(dynamic, "/usr/riscv64-linux-gnu"), "");
    EXPECT_NE(refusal(dynamic, top).find("--sysroot"), std::string::npos);

    std::string bytes(dynamic.bytes());
    bytes[offsetof(Elf64_Ehdr, e_machine)] = static_cast<char>(EM_AARCH64);
    EXPECT_NE(refusal(Program::parse("arm", bytes), "").find("for AArch64"), std::string::npos);

    struct {
        Elf32_Ehdr header;
        Elf32_Phdr segment;
    } const rv32{{{ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS32, ELFDATA2LSB, EV_CURRENT},
                  ET_EXEC,
                  EM_RISCV,
                  EV_CURRENT,
                  0x10000,
                  sizeof(Elf32_Ehdr),
                  0,
                  0,
                  sizeof(Elf32_Ehdr),
                  sizeof(Elf32_Phdr),
                  1,
                  0,
                  0,
                  0},
                 {PT_LOAD, 0, 0x10000, 0x10000, 4, 4, PF_X, 4096}};
    bytes.assign(reinterpret_cast<const char*>(&rv32), sizeof rv32);
    EXPECT_NE(refusal(Program::parse("rv32", bytes), "").find("32-bit RISC-V"), std::string::npos);
}

TEST_F(Kernel, ASystemCallRetiresAndTouchesOnlyItsResult) {
    Guest guest;
    guest.cpu.reservation = Guest::buffer;
    guest.cpu.registers[os::call_number] = static_cast<std::uint64_t>(Number::getpid);
    CpuState expected = guest.cpu;
    expected.registers[os::first_argument] = os::process_id;
    EXPECT_FALSE(guest.process.handle({TrapCause::system_call}, guest.cpu, guest.memory));
    EXPECT_EQ(guest.cpu.registers, expected.registers);
    EXPECT_EQ(guest.cpu.pc, expected.pc + 4);
    EXPECT_EQ(guest.cpu.retired, expected.retired + 1);
    EXPECT_EQ(guest.cpu.idle_time, 0U);
    EXPECT_EQ(guest.cpu.reservation, CpuState::no_reservation);
}

TEST_F(Kernel, AHandledTrapTakesTimeAndReturnsToTheSameState) {
    Guest guest;
    guest.call(Number::rt_sigaction, SIGBUS, os::SignalAction{0x12340}, 0, 8);
    guest.cpu.registers[63] = 63;
    guest.cpu.rounding_mode = 3;
    const CpuState before = guest.cpu;
    EXPECT_TRUE(guest.process.handle({TrapCause::misaligned_atomic}, guest.cpu, guest.memory));
    EXPECT_EQ(guest.cpu.pc, 0x12340U);
    EXPECT_EQ(guest.cpu.retired, before.retired);
    EXPECT_GT(guest.cpu.idle_time, before.idle_time);
    guest.cpu.registers[63] = guest.cpu.rounding_mode = 0;
    guest.call(Number::rt_sigreturn);
    EXPECT_EQ(guest.cpu.registers, before.registers);
    EXPECT_EQ(guest.cpu.pc, before.pc);
    EXPECT_EQ(guest.cpu.rounding_mode, 3U);

    guest.cpu.registers[os::stack_pointer] = 0;
    guest.process.handle({TrapCause::misaligned_atomic}, guest.cpu, guest.memory);
    EXPECT_EQ(guest.process.termination(), (Termination{Cause::signal, SIGSEGV}));
}

TEST_F(Kernel, ClocksShowGuestTimeAndSleepsSkipIt) {
    Guest guest;
    guest.call(Number::nanosleep, os::TimeSpec{86400, 5}, 0);
    guest.call(Number::sysinfo, Guest::buffer);
    EXPECT_EQ(guest.process.clock_reads(), 0U);
    guest.call(Number::clock_gettime, CLOCK_REALTIME, Guest::buffer);
    EXPECT_EQ(guest.word_at(Guest::buffer), 1'735'776'000U); // date -ud 2025-01-02 +%s
    EXPECT_EQ(guest.word_at(Guest::buffer + 8), 5 + guest.cpu.retired);
    EXPECT_EQ(guest.process.clock_reads(), 1U);
}

TEST_F(Kernel, RandomBytesAreTheSameInEveryRunButDoNotRepeat) {
    const auto draw = [](Guest& guest) {
        guest.call(Number::getrandom, Guest::buffer, 8, 0);
        return guest.word_at(Guest::buffer);
    };
    Guest first;
    Guest second;
    const std::uint64_t word = draw(first);
    EXPECT_EQ(draw(second), word);
    EXPECT_NE(draw(first), word);
}

TEST_F(Kernel, AWaitThatCannotEndEndsTheProcess) {
    std::array<Guest, 4> guests{Guest(), Guest(), Guest(), Guest()};
    guests[0].call(Number::futex, Guest::buffer, 0, 0, 0);
    guests[1].call(Number::ppoll, 0, 0, 0, 0);
    guests[2].call(Number::nanosleep, os::TimeSpec{INT64_MAX, 0}, 0);
    guests[3].call(Number::pipe2, Guest::buffer, 0);
    guests[3].read(3);
    for (const Guest& guest : guests) {
        EXPECT_EQ(guest.process.termination(), Termination{Cause::blocked_forever});
    }
}

TEST_F(Kernel, NotesTheFirstMissingFeatureButNoProbe) {
    const auto missing = [](Number number, const auto&... arguments) {
        Guest guest;
        EXPECT_LT(guest.call(Number::rseq), 0);
        EXPECT_LT(guest.call(Number::clone3), 0);
        EXPECT_LT(guest.call(number, arguments...), 0);
        guest.call(Number::execve);
        return guest.process.missing_feature();
    };
    EXPECT_EQ(missing(Number::clone, SIGCHLD), "fork");
    EXPECT_EQ(missing(Number::clone, 0x3d0f00), "threads");
    EXPECT_EQ(missing(Number::socket, 2, 1), "sockets");
    EXPECT_EQ(missing(Number::setitimer, 0, std::array<std::uint64_t, 4>{0, 0, 1}), "timers");
    EXPECT_EQ(missing(Number{999}), "system call 999");
}

TEST_F(Kernel, OutputPastTheLimitEndsTheProcess) {
    Guest guest;
    const auto file = guest.open("file", create_anew);
    guest.process.limit_output(10);
    guest.write(file, "123456");
    guest.write(1, "7890");
    const Process at_limit = guest.process;
    EXPECT_FALSE(at_limit.termination());
    const auto overflows = [&](Number number, const auto&... arguments) {
        guest.process = at_limit;
        guest.call(number, arguments...);
        return guest.process.termination() == Termination{Cause::output_limit};
    };
    EXPECT_TRUE(overflows(Number::write, 2, "x", 1));
    EXPECT_TRUE(overflows(Number::ftruncate, file, INT64_MAX));
    EXPECT_TRUE(overflows(Number::pwrite64, file, "x", 1, INT64_MAX));
    EXPECT_TRUE(overflows(Number::linkat, here, "file", here, "twin", 0));
    EXPECT_FALSE(overflows(Number::pwrite64, file, "x", 1, 0));
}

TEST_F(Kernel, DescriptorsNamesAndDepthAreLimited) {
    Guest guest;
    const Process start = guest.process;
    std::int64_t count = 3;
    while (guest.open("input") == count) {
        ++count;
    }
    EXPECT_EQ(count, 1024);
    EXPECT_EQ(guest.open("input"), -EMFILE);

    guest.process = start;
    guest.host->seal();
    for (count = 0; guest.call(Number::mkdirat, here, std::to_string(count), 0777) == 0;) {
        ++count;
    }
    EXPECT_EQ(count, 65536);

    guest.process = start;
    const std::string name(200, 'n');
    for (count = 0; guest.call(Number::mkdirat, here, name, 0777) == 0; ++count) {
        guest.call(Number::chdir, name);
    }
    EXPECT_EQ(count, std::int64_t((4095 - (top / "work").native().size()) / 201));
}

TEST_F(Kernel, ReadsOnlyTheMemoryThatLinuxWould) {
    Guest guest;
    const auto null = guest.open("/dev/null", os::open_flag::write_only);
    EXPECT_EQ(guest.memory.bytes_read, sizeof "/dev/null");
    guest.memory.bytes_read = 0;
    EXPECT_EQ(guest.write(null, "discarded"), 9);
    EXPECT_EQ(guest.write(77, "refused"), -EBADF);
    EXPECT_EQ(guest.memory.bytes_read, 0U);
    EXPECT_EQ(guest.call(Number::write, 1, Guest::scratch + Guest::scratch_size - 5, 1 << 30), 5);
    EXPECT_EQ(guest.memory.bytes_read, 5U);
}

} // namespace
} // namespace upset::sim
