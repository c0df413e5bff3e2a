#include "platform/guest.hpp"

#include <fmt/core.h>

#include <cstring>
#include <fstream>
#include <sstream>
#include <utility>

namespace upset::sim {

namespace fs = std::filesystem;

Tree read_tree(const fs::path& folder) {
    Tree tree;
    for (const auto& entry : fs::recursive_directory_iterator(folder)) {
        std::string& text = tree[entry.path().lexically_relative(folder)];
        text = fmt::format("{:o} ", static_cast<unsigned>(entry.symlink_status().permissions()));
        if (entry.is_symlink()) {
            text += fs::read_symlink(entry);
        } else if (entry.is_regular_file()) {
            text += read_file(entry);
        }
    }
    return tree;
}

void write_file(const fs::path& path, const std::string& bytes) {
    std::ofstream(path) << bytes;
}

std::string read_file(const fs::path& path) {
    return (std::ostringstream() << std::ifstream(path).rdbuf()).str();
}

Guest::Guest(const HostFiles::Options& options, const Launch& launch, const std::string& program)
    : host(std::make_shared<HostFiles>(options)),
      process(program::Program::read(UPSET_GUESTS "/" + program), launch, host, cpu, memory) {
    EXPECT_EQ(call(Number::mmap, scratch, scratch_size, 3, 0x32, -1, 0), std::int64_t{scratch});
}

std::int64_t Guest::call_with(std::uint64_t number, const std::vector<std::uint64_t>& arguments) {
    std::fill_n(cpu.registers.begin() + os::first_argument, 6, 0);
    std::ranges::copy(arguments, cpu.registers.begin() + os::first_argument);
    cpu.registers[os::call_number] = number;
    process.handle({TrapCause::system_call}, cpu, memory);
    return static_cast<std::int64_t>(cpu.registers[os::first_argument]);
}

std::uint64_t Guest::place(std::span<const std::byte> bytes) {
    EXPECT_TRUE(memory.write(VirtualAddress(next_string_), bytes));
    return std::exchange(next_string_, (next_string_ + bytes.size() + 7) / 8 * 8);
}

std::string Guest::read(std::int64_t descriptor, std::uint64_t size) {
    const std::int64_t count = call(Number::read, descriptor, buffer, size);
    return count < 0 ? fmt::format("error {}", -count) : bytes_at(buffer, count);
}

std::string Guest::bytes_at(std::uint64_t address, std::uint64_t size) {
    std::string bytes(size, '\0');
    EXPECT_TRUE(memory.read(VirtualAddress(address), std::as_writable_bytes(std::span(bytes))));
    return bytes;
}

std::uint64_t Guest::word_at(std::uint64_t address) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes_at(address, sizeof word).data(), sizeof word);
    return word;
}

Tree Guest::outputs() const {
    Tree tree;
    for (const WrittenFile& file : process.outputs()) {
        tree[file.name] = file.bytes;
    }
    return tree;
}

void InFolder::SetUp() {
    std::string name = fs::temp_directory_path() / "upset-platform-XXXXXX";
    ASSERT_NE(mkdtemp(name.data()), nullptr);
    top = fs::canonical(name);
    fs::create_directory(top / "work");
    fs::current_path(top / "work");
    write_file("input", "from the host");
}

void InFolder::TearDown() {
    fs::current_path(before_);
    fs::remove_all(top);
}

} // namespace upset::sim
