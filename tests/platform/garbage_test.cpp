// System calls with the arguments that a guest may pass after a fault.
#include "platform/guest.hpp"

#include <random>
#include <set>

namespace upset::sim {
namespace {

namespace fs = std::filesystem;
using Garbage = InFolder;

/// Each letter says what an argument should be: a descriptor, a folder's descriptor, a path, a
/// buffer, open flags, a mapping, a size, a small number or zero.
const std::vector<std::pair<std::uint64_t, std::string>> plausible_calls{
    {56, "FpoS"},    {56, "FpoS"},    {56, "FpoS"},   {57, "d"},      {64, "dbS"},    {63, "dbS"},
    {68, "dbSS"},    {62, "dSn"},     {46, "dS"},     {45, "pS"},     {34, "FpS"},    {35, "Fp0"},
    {35, "Fpr"},     {36, "pFp"},     {37, "FpFp0"},  {276, "FpFp0"}, {49, "p"},      {50, "d"},
    {61, "dbS"},     {24, "dd0"},     {59, "b0"},     {71, "dd0S"},   {17, "bS"},     {79, "Fpb0"},
    {222, "mSnnd0"}, {222, "mSnfd0"}, {216, "mSSnm"}, {215, "mS"},    {226, "mSn"},   {233, "mSn"},
    {134, "dbb8"},   {129, "0d"},     {135, "nbb8"},  {73, "bnbb8"},  {72, "dbbbb0"}, {66, "dbn"},
};

const std::vector<std::string> paths{
    "input",       "a",         "b",         "a/b",         "a/b/",       "b/a",  "sub",
    "sub/old",     "sub/new",   "..",        ".",           "../outside", "loop", "out",
    "out/escaped", "/dev/null", "/dev/fd/3", "/dev/fd/4/a", "",
};

class Fuzzer {
public:
    Fuzzer(Guest& guest, std::uint64_t seed) : guest_(guest), random_(seed) {}

    /// Returns whether the call succeeded.
    bool step() {
        auto [number, kinds] = plausible_calls[random_() % plausible_calls.size()];
        if (random_() % 4 == 0) {
            number = random_() % 460;
        }
        std::vector<std::uint64_t> arguments;
        kinds.resize(6, 'n');
        for (const char kind : kinds) {
            const std::uint64_t address = Guest::scratch + arguments.size() * 64;
            arguments.push_back(random_() % 12 == 0 ? wild() : plausible(kind, address));
        }
        const std::array<std::uint64_t, 4> words{wild(), wild(), wild(), wild()};
        std::ignore =
            guest_.memory.write(VirtualAddress(Guest::buffer), std::as_bytes(std::span(words)));
        const Process before = guest_.process;
        const std::int64_t result = guest_.call_with(number, arguments);
        if (guest_.process.termination()) {
            guest_.process = before;
        }
        return result >= 0;
    }

private:
    std::uint64_t wild() {
        const std::uint64_t bit = std::uint64_t{1} << (random_() % 64);
        const std::array choices{random_(),           bit,          bit - 1, -bit, bit % 9,
                                 Guest::buffer ^ bit, Guest::buffer};
        return choices[random_() % choices.size()];
    }

    std::uint64_t plausible(char kind, std::uint64_t address) {
        constexpr std::array<std::uint64_t, 7> flags{0, 2, 0102, 01102, 02102, 0200000, 010000000};
        switch (kind) {
        case 'd': return 1 + random_() % 8;
        case 'F': return random_() % 4 == 0 ? 3 + random_() % 6 : here;
        case 'b': return Guest::buffer;
        case 'o': return flags[random_() % flags.size()];
        case 'm': return 0x2000'0000 + random_() % 8 * page_size;
        case 'S': return (random_() % 9000) | 0700;
        case 'n': return random_() % 5;
        case 'f': return 0x11;  // MAP_FIXED | MAP_SHARED
        case 'r': return 0x200; // AT_REMOVEDIR
        case 'p': {
            const std::string& path = paths[random_() % paths.size()];
            std::ignore = guest_.memory.write(
                VirtualAddress(address), std::as_bytes(std::span(path.c_str(), path.size() + 1)));
            return address;
        }
        default: return kind - '0';
        }
    }

    Guest& guest_;
    std::mt19937_64 random_;
};

TEST_F(Garbage, NeverHarmsTheHostAndRepeatsExactly) {
    fs::create_directory("sub");
    write_file("sub/old", std::string(10000, 'o'));
    write_file(top / "outside", "precious");
    fs::create_symlink("loop", "loop");
    fs::create_symlink("..", "out");
    const Tree before = read_tree(top);

    Guest golden({"", "input"});
    for (const std::string& path : paths) {
        const auto file = golden.open(path);
        golden.call(Number::getdents64, file, Guest::buffer, 1000);
        golden.call(Number::close, file);
    }
    golden.host->seal();
    constexpr std::uint64_t limit = 1 << 20;
    golden.process.limit_output(limit);

    int successes = 0;
    std::set<std::string> changed;
    for (std::uint64_t seed = 0; seed < 150; ++seed) {
        SCOPED_TRACE(seed);
        std::array guests{golden, golden};
        for (Guest& guest : guests) {
            Fuzzer fuzzer(guest, seed);
            for (int step = 0; step < 600; ++step) {
                successes += fuzzer.step() ? 1 : 0;
            }
        }
        const Process& process = guests[0].process;
        ASSERT_TRUE(process == guests[1].process);
        ASSERT_EQ(guests[0].cpu.registers[0], 0U);
        std::uint64_t size = 0;
        for (const WrittenFile& file : process.outputs()) {
            size += file.bytes.size();
            changed.insert(file.name);
        }
        ASSERT_LE(size, process.output_size());
        ASSERT_LE(process.peak_output_size(), limit);
        process.save_files(top / "saved");
        fs::remove_all(top / "saved");
        ASSERT_EQ(read_tree(top), before);
    }
    // The calls must have got past the first checks.
    EXPECT_GT(successes, 30000);
    EXPECT_GT(changed.size(), 100U);
}

} // namespace
} // namespace upset::sim
