#include "sim/isa/riscv_disassembly.hpp"
#include "sim/isa/riscv_fields.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <random>
#include <set>

namespace upset::sim::riscv {
namespace {

/// Every short instruction, and of each long encoding some with random operands.
std::vector<std::uint32_t> legal_instructions(Variant variant) {
    std::vector<std::uint32_t> all;
    for (std::uint32_t bits = 0; bits <= 0xffff; ++bits) {
        if (instruction_length(bits) == 2) {
            all.push_back(bits);
        }
    }
    std::mt19937 random(1); // NOLINT(cert-msc*)
    for (const Encoding& encoding : long_encodings()) {
        for (int count = 0; count < 100; ++count) {
            all.push_back((random() & ~encoding.mask) | encoding.match);
        }
    }
    for (const std::uint32_t number :
         {1U, 2U, 3U, 0xc00U, 0xc01U, 0xc02U, 0x300U, 0x301U, 0x304U, 0x305U, 0x306U, 0x340U,
          0x341U, 0x342U, 0x343U, 0x344U, 0xb00U, 0xb02U, 0xf14U}) {
        for (std::uint32_t rest = 0; rest < 64; ++rest) {
            all.push_back(number << 20U | rest << 12U | 0x573U);
        }
    }
    all.insert(all.end(), {0x0ff0000f, 0x0310000f, 0x8330000f, 0x0000100f, 0x30200073, 0x10500073});
    std::erase_if(all, [&](std::uint32_t bits) {
        return disassemble(bits, 0, variant).starts_with("(illegal");
    });
    return all;
}

bool names_a_csr_by_number(const std::string& text) {
    return text.starts_with("csr") && text.find(",0x") != std::string::npos;
}

/// Returns the lines of the tables that it has compared.
std::set<const Encoding*> compare_with_binutils(Variant variant) {
    const std::string path = testing::TempDir() + "upset-code-" + std::to_string(getpid());
    const std::vector<std::uint32_t> instructions = legal_instructions(variant);
    {
        std::ofstream code(path, std::ios::binary);
        for (const std::uint32_t bits : instructions) {
            code.write(reinterpret_cast<const char*>(&bits), instruction_length(bits));
        }
    }
    const std::string command = fmt::format(
        "riscv64-linux-gnu-objdump -Dz -b binary -m riscv:rv{1} -M no-aliases --no-show-raw-insn "
        "--adjust-vma=0x400000 '{0}' | sed -n 's/ #.*//; s/^ *[0-9a-f]*:\\t//p' > '{0}.txt'",
        path, variant.is_narrow ? 32 : 64);
    EXPECT_EQ(std::system(command.c_str()), 0); // NOLINT(cert-env33-c)
    std::ifstream listing(path + ".txt");
    unlink(path.c_str());
    unlink((path + ".txt").c_str());

    std::uint64_t pc = 0x400000;
    std::set<const Encoding*> compared;
    for (const std::uint32_t bits : instructions) {
        std::string expected;
        std::getline(listing, expected);
        std::ranges::replace(expected, '\t', ' ');
        // binutils lacks the spare fields of fences and of exact conversions, which the ISA allows,
        // and names a shift by 0 as RV128 would.
        if (!expected.starts_with('.') && expected.find("i64 ") == std::string::npos) {
            if (const std::string text = disassemble(bits, pc, variant);
                text != expected && !names_a_csr_by_number(text)) {
                ADD_FAILURE() << fmt::format("{:#x} is {}, not {}", bits, expected, text);
                break;
            }
            compared.insert(find_encoding(
                instruction_length(bits) == 2 ? short_encodings() : long_encodings(), bits));
        }
        pc += instruction_length(bits);
    }
    return compared;
}

TEST(Disassembly, EqualsThatOfBinutils) {
    compare_with_binutils({.is_narrow = true, .is_privileged = true});
    const std::set<const Encoding*> compared = compare_with_binutils({});
    for (const auto table : {short_encodings(), long_encodings()}) {
        for (const Encoding& encoding : table) {
            EXPECT_TRUE(encoding.code == Opcode::illegal || compared.contains(&encoding))
                << encoding.syntax;
        }
    }
}

TEST(Disassembly, ShowsTheBitsOfAnIllegalInstruction) {
    EXPECT_EQ(disassemble(0xabcd0000, 0), "(illegal 0x0000)");
    EXPECT_EQ(disassemble(0xffffffff, 0), "(illegal 0xffffffff)");
}

} // namespace
} // namespace upset::sim::riscv
