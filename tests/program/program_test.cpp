#include "common/error.hpp"
#include "program/program.hpp"

#include <elf.h>
#include <gtest/gtest.h>

#include <random>

namespace upset::program {
namespace {

const std::string static_guest = UPSET_GUESTS "/linux_signals";
const std::string dynamic_guest = UPSET_GUESTS "/linux_signals.dynamic";

template <class Action>
void expect_refusal(const Action& action, const std::string& cause) {
    try {
        action();
        ADD_FAILURE() << "accepted, although it " << cause;
    } catch (const InputError& error) {
        const std::string message = error.what();
        EXPECT_NE(message.find(cause), std::string::npos) << message;
        EXPECT_NE(message.find("; "), std::string::npos) << "no remedy: " << message;
        EXPECT_EQ(message.find('\n'), std::string::npos) << message;
    }
}

void expect_refusal_of(const std::string& bytes, const std::string& cause) {
    expect_refusal([&] { Program::parse("file", bytes); }, cause);
}

std::string bytes_of(const std::string& path) {
    return std::string(Program::read(path).bytes());
}

TEST(Program, TellsStaticFromDynamic) {
    const Program fixed = Program::read(static_guest);
    EXPECT_EQ(fixed.architecture(), "64-bit RISC-V");
    EXPECT_FALSE(fixed.image().position_independent);
    EXPECT_FALSE(fixed.image().interpreter);
    EXPECT_EQ(fixed.image().entry, fixed.symbol("_start").address);

    const Program dynamic = Program::read(dynamic_guest);
    EXPECT_TRUE(dynamic.image().position_independent);
    EXPECT_EQ(dynamic.image().interpreter, "/lib/ld-linux-riscv64-lp64d.so.1");
    EXPECT_EQ(dynamic.image().header_address, sizeof(Elf64_Ehdr));
}

TEST(Program, GivesSymbolsTheirTypeAndSize) {
    const Program program = Program::read(static_guest);
    EXPECT_EQ(program.symbol("other_stack").type, Symbol::Type::variable);
    EXPECT_EQ(program.symbol("other_stack").size, 65536U);
    EXPECT_EQ(program.symbol("errno").type, Symbol::Type::thread_local_variable);
    EXPECT_EQ(program.symbol("main").type, Symbol::Type::function);
}

TEST(Program, FindsTheFunctionAtAnAddressByItsPlainestName) {
    const Program program = Program::read(static_guest);
    const Symbol& main = program.symbol("main");
    EXPECT_EQ(program.function_at(main.address), &main);
    EXPECT_EQ(program.function_at(main.address + main.size - 1), &main);
    EXPECT_NE(program.function_at(main.address + main.size), &main);
    EXPECT_EQ(program.function_at(program.symbol("__libc_malloc").address)->name, "malloc");
    EXPECT_EQ(program.function_at(program.symbol("other_stack").address), nullptr);
    EXPECT_EQ(program.function_at(0), nullptr);
}

TEST(Program, RefusesUnknownAndAmbiguousSymbols) {
    std::string bytes = bytes_of(static_guest);
    const std::string name("\0unprotect\0", 11);
    for (auto at = bytes.find(name); at != std::string::npos; at = bytes.find(name)) {
        bytes.replace(at, 6, std::string("\0main\0", 6));
    }
    const Program program = Program::parse("file", bytes);
    expect_refusal([&] { return program.symbol("unprotect"); }, "no symbol 'unprotect'");
    expect_refusal([&] { return program.symbol("main"); }, "several symbols");
}

TEST(Program, FindsMangledSymbolsByTheirSourceName) {
    std::string bytes = bytes_of(static_guest);
    bytes.replace(bytes.rfind("skip_instruction"), 12, std::string("_ZN1a4skipEi", 12));
    bytes[bytes.rfind("_ZN1a4skipEi") + 12] = '\0';
    const Program program = Program::parse("file", bytes);
    const std::uint64_t address = Program::read(static_guest).symbol("skip_instruction").address;
    EXPECT_EQ(program.symbol("a::skip").address, address);
    EXPECT_EQ(program.symbol("a::skip(int)").address, address);
}

TEST(Program, NamesWhatIsWrongWithAFile) {
    expect_refusal([] { Program::read(UPSET_GUESTS "/absent"); }, "No such file");
    expect_refusal([] { Program::read(UPSET_GUESTS); }, "is a folder");
    expect_refusal([] { Program::read("/usr/riscv64-linux-gnu/lib/crt1.o"); }, "object file");
    expect_refusal([] { Program::read("/usr/riscv64-linux-gnu/lib/libm.so.6"); }, "is a library");
    expect_refusal_of("", "is empty");
    expect_refusal_of("#!/bin/sh\n", "is a script");
    expect_refusal_of("int main() {}\n", "not an ELF file");
}

TEST(Program, RefusesAFileThatIsCutAnywhere) {
    const std::string bytes = bytes_of(dynamic_guest);
    for (std::size_t size = SELFMAG; size < bytes.size(); size += 1 + size / 20) {
        expect_refusal_of(bytes.substr(0, size), "cut short");
    }
    expect_refusal_of(bytes.substr(0, bytes.size() - 1), "cut short");
}

TEST(Program, KeepsSegmentsWithinADamagedFileOrRefusesIt) {
    const std::string whole = bytes_of(dynamic_guest);
    std::mt19937_64 random(1);
    int refused = 0;
    for (int round = 0; round < 2000; ++round) {
        std::string bytes = whole;
        for (int hit = 0; hit < 4; ++hit) {
            bytes[random() % 700] = static_cast<char>(random());
            bytes[bytes.size() - 1 - random() % 2500] = static_cast<char>(random());
        }
        try {
            const Program program = Program::parse("file", bytes);
            for (const Segment& segment : program.image().segments) {
                ASSERT_LE(segment.file_size, segment.size);
                ASSERT_TRUE(segment.file_size == 0 ||
                            segment.file_offset + segment.file_size <= bytes.size());
            }
        } catch (const InputError&) {
            ++refused;
        }
    }
    EXPECT_GT(refused, 100);
    EXPECT_LT(refused, 1900);
}

} // namespace
} // namespace upset::program
