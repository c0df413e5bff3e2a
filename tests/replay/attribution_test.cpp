#include "backend/embedded/attribution.hpp"
#include "backend/embedded/frame_scan.hpp"
#include "backend/embedded/golden.hpp"
#include "backend/embedded/peek.hpp"
#include "sim/isa/riscv.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <fstream>
#include <random>

namespace upset::embedded {
namespace {

std::string text_of(const campaign::Holding& holding) {
    const campaign::Holder* holder = holding.holder;
    return holder == nullptr
               ? "none"
               : fmt::format("{} {} of '{}' {}/{}", name_of(holder->kind), holder->name,
                             holder->function, holding.offset, holder->size);
}

/// The guest `story`, at its first instruction.
class Story {
public:
    explicit Story(const std::string& variant)
        : subject(workload_of(variant), machine_for(variant)), machine(subject.config()),
          golden(subject, machine), attribution(subject, machine) {
        machine.restore(golden.checkpoints().front().state);
    }

    void run_to(std::string_view function) {
        machine.set_breakpoints({subject.locate(function).value});
        ASSERT_EQ(machine.run(), sim::Stop::breakpoint);
    }
    std::uint64_t address_of(std::string_view name) const {
        return subject.address_of(subject.program().symbol(name)).value;
    }
    std::uint64_t pointer(std::string_view name) {
        return peek_word(machine.memory(), address_of(name), word()).value();
    }
    campaign::Holding at(std::uint64_t address) {
        return attribution.holder_of(VirtualAddress(address), machine);
    }
    sim::Operation next_operation() {
        return sim::riscv::decode(peek_instruction(machine.memory(), machine.cpu().pc).value(),
                                  isa());
    }
    sim::riscv::Variant isa() const { return subject.config().isa; }
    unsigned word() const { return subject.register_bits() / 8; }
    std::uint64_t value_of(unsigned index) { return register_value(machine.cpu(), index, isa()); }

    Subject subject;
    sim::Machine machine;
    Golden golden;
    Attribution attribution;

private:
    static bool is_firmware(const std::string& variant) { return variant.starts_with("-rv"); }
    static MachineChoice machine_for(const std::string& variant) {
        MachineChoice choice;
        if (is_firmware(variant)) {
            choice.firmware.emplace();
        }
        return choice;
    }
    static campaign::Workload workload_of(const std::string& variant) {
        campaign::Workload workload;
        workload.command = {
            (is_firmware(variant) ? UPSET_FIRMWARE "/story" : UPSET_GUESTS "/story") + variant};
        workload.stdin_file = "/dev/null";
        return workload;
    }
};

class Attributing : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(Linkage, Attributing, testing::Values("", ".dynamic", "-rv32", "-rv64"));

TEST_P(Attributing, NamesWhatHoldsEachKindOfAddress) {
    Story story(GetParam());
    EXPECT_EQ(story.attribution.catalog().debug_information(), "dwarf");
    // The C library's frames lie between this function and the array's.
    story.run_to("order");
    EXPECT_EQ(text_of(story.at(story.address_of("table") + 9)), "variable table of '' 9/32");
    EXPECT_EQ(text_of(story.at(story.pointer("stack_block") + 23)),
              "local numbers of 'middle' 23/24");
    const bool is_on_board = story.subject.board() != nullptr;
    EXPECT_EQ(name_of(story.at(story.pointer("heap_block")).holder->kind),
              is_on_board ? "data" : "heap");
    EXPECT_TRUE(text_of(story.at(story.address_of("sum") + 2)).starts_with("code sum of '' 2/"));
    EXPECT_EQ(story.at(story.value_of(2) - 1).holder->name,
              is_on_board ? "unnamed memory" : "unused stack");
    EXPECT_EQ(text_of(story.at(0)), "none");
}

TEST_P(Attributing, NamesAStaticVariableOfAFunction) {
    Story story(GetParam());
    story.machine.run();
    EXPECT_EQ(text_of(story.at(story.pointer("static_block"))), "variable calls of 'sum' 0/4");
}

TEST_P(Attributing, FollowsACallersVariableThroughRegistersAndTheFramesThatSaveIt) {
    Story story(GetParam());
    story.run_to("middle");
    const unsigned word = story.word();
    const std::uint64_t kept_value = word == 4 ? 0x5eed5eed : 0x5eed5eed5eed;
    auto& registers = story.machine.cpu().registers;
    const auto home = static_cast<sim::Register>(
        std::find(&registers[8], &registers[10], kept_value) - registers.data());
    ASSERT_LT(home, 10);
    EXPECT_EQ(text_of(story.attribution.holder_of(home, 0x100, story.machine)),
              fmt::format("local kept of 'main' 1/{}", word));
    const std::uint64_t top = story.value_of(2);
    const std::uint64_t return_address = story.value_of(1);

    story.run_to("order");
    ASSERT_NE(registers[home], kept_value);
    // Only the firmware's C library has DWARF.
    const campaign::Holder* tenant = story.attribution.holder_of(home, 1, story.machine).holder;
    EXPECT_EQ(tenant == nullptr ? "" : tenant->function,
              story.subject.board() != nullptr ? "qsort" : "");
    std::set<std::string> copies;
    for (std::uint64_t address = story.value_of(2); address < top; address += word) {
        const auto value = peek_word(story.machine.memory(), address, word);
        if (value == kept_value || value == return_address) {
            copies.insert(text_of(story.at(address)));
        }
    }
    EXPECT_TRUE(copies.contains(fmt::format("local kept of 'main' 0/{}", word)));
    EXPECT_TRUE(copies.contains(fmt::format("frame return address of 'middle' 0/{}", word)));
}

TEST_P(Attributing, NamesTheInlinedFunctionAndLineOfALoad) {
    Story story(GetParam());
    story.run_to("sum");
    for (auto next = story.next_operation();
         next.code != sim::Opcode::load ||
         story.value_of(next.a) + next.immediate != story.address_of("table");
         next = story.next_operation()) {
        story.machine.step();
    }
    const campaign::Place& place = *story.attribution.place_of(story.machine.cpu().pc);
    EXPECT_EQ(place.function, "element");
    EXPECT_EQ(place.outer_function, "sum");
    std::ifstream source(place.file);
    std::string line;
    for (std::uint64_t number = 0; number < place.line; ++number) {
        std::getline(source, line);
    }
    EXPECT_TRUE(line.ends_with("// reads the table")) << line;
    EXPECT_EQ(story.attribution.place_of(story.address_of("table")), nullptr);
}

TEST(Attribution, FallsBackOnSymbolsAndFrames) {
    Story story(".plain");
    EXPECT_EQ(story.attribution.catalog().debug_information(), "symbols");
    story.run_to("order");
    const campaign::Place& place = *story.attribution.place_of(story.machine.cpu().pc);
    EXPECT_EQ(place.function + place.file, "order");
    const campaign::Holder& frame = *story.at(story.pointer("stack_block")).holder;
    EXPECT_EQ(frame.name + " " + frame.function, "frame middle");
    EXPECT_GE(frame.size, 24U + 8);
}

TEST(Attribution, SurvivesDamagedDebugInformation) {
    const program::Program intact = program::Program::read(UPSET_GUESTS "/story.dynamic");
    const program::Segment& last = intact.image().segments.back();
    const std::size_t loaded = last.file_offset + last.file_size;
    const program::Symbol& sum = intact.symbol("sum");
    // The debug sections lie between the loaded bytes and the symbols, and hold the compiler's
    // name.
    const std::size_t end = intact.bytes().rfind("GNU C");
    ASSERT_GT(end, loaded + 2000);
    std::mt19937 random(1); // NOLINT(cert-msc*)
    std::set<std::string> names;
    for (int trial = 0; trial < 300; ++trial) {
        std::string bytes(intact.bytes());
        for (int damage = 0; damage < 20; ++damage) {
            bytes[loaded + (random() % (end - loaded))] = static_cast<char>(random());
        }
        campaign::Catalog catalog;
        catalog.add(program::Program::parse("damaged", bytes), 0);
        for (std::uint64_t pc = sum.address; pc < sum.address + sum.size; pc += 2) {
            names.insert(catalog.place_of(pc)->function);
            for (const program::LocalPiece& piece : catalog.locals_at(pc)) {
                EXPECT_NE(piece.size, 0U);
            }
            std::ignore = catalog.unwinding_at(pc, sim::register_count);
        }
        EXPECT_NE(catalog.holder_at(intact.symbol("calls.0").address).holder, nullptr);
    }
    EXPECT_TRUE(names.contains("element"));
    EXPECT_FALSE(names.contains(""));
}

TEST(Attribution, NamesTheFunctionsOfASharedLibrary) {
    Story story(".dynamic");
    story.run_to("seed");
    std::set<std::string> functions;
    for (; !story.machine.has_ended(); story.machine.step()) {
        functions.insert(story.attribution.place_of(story.machine.cpu().pc)->function);
    }
    EXPECT_TRUE(functions.contains("printf"));
    EXPECT_TRUE(functions.contains("[libc.so.6]"));
}

TEST_P(Attributing, ScanningCodeFindsTheCallersThatARunReallyHas) {
    struct Call {
        std::uint64_t stack;
        std::uint64_t return_address;
    };
    Story story(GetParam());
    story.run_to("seed");
    sim::CpuState& cpu = story.machine.cpu();
    std::vector<Call> calls;
    std::size_t found = 0;
    std::size_t asked = 0;
    for (const std::uint64_t main_stack = story.value_of(2); story.value_of(2) <= main_stack;) {
        if (!calls.empty() && cpu.pc == calls.back().return_address &&
            story.value_of(2) == calls.back().stack) {
            calls.pop_back();
        }
        const auto unwinding = scan_unwinding(story.machine.memory(), story.isa(), cpu.pc, false);
        // Inside a shared prologue, only t0 knows the way on.
        const bool is_shared =
            story.attribution.place_of(cpu.pc)->function.starts_with("__riscv_save");
        asked += calls.empty() || is_shared ? 0 : 1;
        if (!calls.empty() && unwinding) {
            ++found;
            const auto value = [&](program::Relative sum) {
                return story.value_of(sum.base) + sum.offset;
            };
            const auto link =
                std::ranges::find(unwinding->saved, 1, &program::Unwinding::Saved::index);
            ASSERT_EQ(value(unwinding->frame_address), calls.back().stack) << std::hex << cpu.pc;
            ASSERT_EQ(
                link == unwinding->saved.end()
                    ? story.value_of(1)
                    : peek_word(story.machine.memory(), value(link->slot.value()), story.word()),
                calls.back().return_address)
                << std::hex << cpu.pc;
        }
        const sim::Operation next = story.next_operation();
        if (next.destination == 1 &&
            (next.code == sim::Opcode::jump || next.code == sim::Opcode::jump_register)) {
            calls.push_back({story.value_of(2), cpu.pc + next.length});
        }
        story.machine.step();
    }
    EXPECT_GT(asked, 3000U);
    EXPECT_GT(found, asked * 98 / 100);
}

} // namespace
} // namespace upset::embedded
