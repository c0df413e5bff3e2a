// A process is a value, whose equality ignores how it came about.
#include "platform/guest.hpp"

#include <random>
#include <thread>

namespace upset::sim {
namespace {

using Value = InFolder;

TEST_F(Value, ACopyKeepsItsOwnFilesAndOffsets) {
    Guest guest;
    const auto input = guest.open("input", os::open_flag::read_write);
    guest.write(1, "before");
    const Process snapshot = guest.process;
    guest.write(input, "FROM");
    guest.write(1, " and after");
    EXPECT_FALSE(guest.process == snapshot);
    EXPECT_EQ(guest.outputs().at("input"), "FROM the host");

    guest.process = snapshot;
    EXPECT_EQ(guest.outputs(), (Tree{{"<stderr>", ""}, {"<stdout>", "before"}}));
    EXPECT_EQ(guest.read(input), "from the host");
}

TEST_F(Value, WhatIsUndoneOrUnobservableLeavesNoTrace) {
    Guest guest;
    const Process before = guest.process;
    const auto file = guest.open("scratch", create_anew);
    guest.write(file, "for a while");
    guest.call(Number::unlinkat, here, "scratch", 0);
    guest.call(Number::close, file);
    guest.call(Number::close, guest.open("input"));
    guest.call(Number::munmap, guest.call(Number::mmap, 0, 5000, 3, 0x22, -1, 0), 5000);
    guest.call(Number::clock_gettime, 0, Guest::buffer);
    guest.call(Number::clone, 0);
    guest.process.limit_output(5);
    EXPECT_TRUE(guest.process == before);
    EXPECT_EQ(guest.process.output_size(), 0U);
    EXPECT_EQ(guest.process.peak_output_size(), 11U);
}

TEST_F(Value, OutputBytesCanBeLeftOutOfAComparison) {
    Guest guest;
    const Process start = guest.process;
    const auto after = [&](const std::vector<std::string>& pieces) {
        guest.process = start;
        for (const std::string& piece : pieces) {
            guest.write(1, piece);
        }
        return guest.process;
    };
    EXPECT_TRUE(after({"ab", "c"}) == after({"a", "bc"}));
    EXPECT_FALSE(after({"abc"}) == after({"abd"}));
    EXPECT_TRUE(after({"abc"}).equal_but_for_output(after({"abd"})));
    EXPECT_FALSE(after({"abc"}).equal_but_for_output(after({"ab"})));
}

TEST_F(Value, CountsReadsOfWhatWasWritten) {
    Guest guest;
    guest.read(guest.open("input"));
    guest.write(guest.open("made", create_anew), "x");
    EXPECT_EQ(guest.process.read_backs(), 0U);
    guest.read(guest.open("made"));
    EXPECT_GT(guest.process.read_backs(), 0U);
}

TEST_F(Value, AFileAndItsSnapshotsMatchAPlainString) {
    std::mt19937_64 random(1);
    std::string model(70000, 'h');
    write_file("file", model);
    Guest guest;
    const auto file = guest.open("file", os::open_flag::read_write);
    std::vector<std::pair<Process, std::string>> snapshots;
    for (int step = 0; step < 600; ++step) {
        const std::size_t at = random() % 2 == 0 ? random() % 90000 : random() % 22 * 4096;
        if (step > 0 && random() % 4 == 0) {
            guest.call(Number::ftruncate, file, at);
            model.resize(at);
        } else {
            const std::string text(1 + random() % 9000, static_cast<char>('A' + step % 26));
            guest.call(Number::pwrite64, file, text, text.size(), at);
            model.resize(std::max(model.size(), at + text.size()));
            model.replace(at, text.size(), text);
        }
        snapshots.emplace_back(guest.process, model);
        if (random() % 8 == 0) {
            std::tie(guest.process, model) = snapshots[random() % snapshots.size()];
        }
    }
    for (const auto& [process, bytes] : snapshots) {
        ASSERT_TRUE(process.outputs().back().bytes == bytes);
        ASSERT_EQ(process.output_size(), bytes.size());
    }
}

TEST_F(Value, ThreadsBranchOffOneSnapshot) {
    Guest golden;
    golden.call(Number::close, golden.open("input"));
    golden.write(1, "shared ");
    golden.host->seal();
    const auto work = [&](const std::string& name) {
        Guest guest = golden;
        for (int run = 0; run < 2000; ++run) {
            guest.process = golden.process;
            guest.write(1, name);
            guest.write(guest.open("made", create_anew), guest.read(guest.open("input")));
            ASSERT_EQ(guest.outputs(), (Tree{{"<stderr>", ""},
                                             {"<stdout>", "shared " + name},
                                             {"made", "from the host"}}));
        }
    };
    const std::jthread first(work, "one");
    const std::jthread second(work, "two");
}

} // namespace
} // namespace upset::sim
