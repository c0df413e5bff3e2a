#include "differential/transcript.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <numeric>

namespace upset::test {
namespace {

constexpr std::size_t final_dump_size = 2 * layout::page;

/// Leaves only what the simulators can be expected to agree on.
void normalise(Record& record) {
    // The x86-64 host tells qemu nothing about an address that is not canonical.
    const auto top = static_cast<std::int64_t>(record.address) >> 47;
    // With other signals Linux gives the PC, and qemu gives a misaligned atomic's address.
    if (record.signal != SIGSEGV || (top != 0 && top != -1)) {
        record.address = 0;
    }
}

std::string register_name(std::size_t index) {
    return index == 0 ? "pc" : fmt::format("{}{}", index < 32 ? 'x' : 'f', index % 32);
}

std::string differences(const Record& expected, const Record& actual) {
    std::string text;
    const auto compare = [&](const std::string& name, std::uint64_t wanted, std::uint64_t got) {
        if (wanted != got) {
            text += fmt::format("{} is {:#x}, not {:#x}\n", name, got, wanted);
        }
    };
    compare("the signal", expected.signal, actual.signal);
    compare("its address", expected.address, actual.address);
    compare("fcsr", expected.fcsr, actual.fcsr);
    for (std::size_t i = 0; i < expected.registers.size(); ++i) {
        compare(register_name(i), expected.registers[i], actual.registers[i]);
    }
    for (std::size_t i = 0; i < expected.window.size(); ++i) {
        compare(fmt::format("[{:#x}]", layout::window + 8 * i), expected.window[i],
                actual.window[i]);
    }
    return text;
}

std::string describe(const Record& record) {
    std::string text = fmt::format("signal={} fcsr={:#x}", record.signal, record.fcsr);
    for (std::size_t i = 0; i < record.registers.size(); ++i) {
        text += fmt::format(" {}={:#x}", register_name(i), record.registers[i]);
    }
    return text;
}

/// The code that probably ran between the previous record and this one.
std::string code_before(const Image& image, const std::vector<Record>& records, std::size_t index) {
    const std::uint64_t pc = records[index].registers[0];
    std::uint64_t first = layout::code;
    for (std::size_t i = 0; i < index; ++i) {
        const std::uint64_t earlier = records[i].registers[0];
        first = earlier < pc && earlier < image.here() ? std::max(first, earlier) : first;
    }
    return pc < image.here() ? image.listing(first, pc) : "";
}

} // namespace

ProgramFile::ProgramFile(const Image& image)
    : path_(std::filesystem::temp_directory_path() / "upset-differential-XXXXXX") {
    close(mkstemp(path_.data()));
    std::ofstream(path_, std::ios::binary) << image.elf();
    std::filesystem::permissions(path_, std::filesystem::perms::owner_all);
}

ProgramFile::~ProgramFile() {
    if (testing::Test::HasFailure()) {
        std::cerr << "The program is kept as " << path_ << '\n';
    } else {
        unlink(path_.c_str());
    }
}

std::string run_under_qemu(const ProgramFile& file) {
    const std::string command =
        "qemu-riscv64 -cpu rv64,zba=false,zbb=false,zbc=false,zbs=false,h=false '" + file.path() +
        "'";
    FILE* pipe = popen(command.c_str(), "r");
    if (pipe == nullptr) {
        throw std::runtime_error("could not start " + command);
    }
    std::string output;
    std::vector<char> buffer(1 << 16);
    while (const std::size_t size = std::fread(buffer.data(), 1, buffer.size(), pipe)) {
        output.append(buffer.data(), size);
    }
    if (const int status = pclose(pipe); status != 0) {
        throw std::runtime_error(fmt::format("{} ended with wait status {}", command, status));
    }
    return output;
}

std::vector<Record> records_of(const std::string& transcript) {
    const std::size_t size = transcript.size() - std::min(transcript.size(), final_dump_size);
    std::vector<Record> records(size / sizeof(Record));
    for (std::size_t i = 0; i < records.size(); ++i) {
        std::memcpy(&records[i], &transcript[i * sizeof(Record)], sizeof(Record));
        normalise(records[i]);
    }
    return records;
}

testing::AssertionResult same_transcript(const Image& image, const std::string& expected,
                                         const std::string& actual) {
    const std::vector<Record> wanted = records_of(expected);
    const std::vector<Record> got = records_of(actual);
    const auto [first, second] = std::ranges::mismatch(wanted, got);
    if (first != wanted.end() && second != got.end()) {
        const std::size_t index = first - wanted.begin();
        return testing::AssertionFailure()
               << "at signal number " << index << ", after\n"
               << code_before(image, wanted, index) << differences(*first, *second)
               << "The expected state: " << describe(*first);
    }
    if (expected.size() != actual.size()) {
        return testing::AssertionFailure()
               << "the output has " << actual.size() << " bytes, not " << expected.size();
    }
    if (!actual.ends_with(std::string_view(expected).substr(expected.size() - final_dump_size))) {
        return testing::AssertionFailure() << "the scratch pages differ at the end";
    }
    return testing::AssertionSuccess();
}

std::vector<std::uint64_t> seeds(std::uint64_t usual) {
    if (const char* seed = std::getenv("UPSET_DIFFERENTIAL_SEED")) {
        return {std::stoull(seed)};
    }
    const char* scale = std::getenv("UPSET_DIFFERENTIAL_SCALE");
    std::vector<std::uint64_t> all(usual * (scale ? std::stoull(scale) : 1));
    std::iota(all.begin(), all.end(), 1);
    return all;
}

} // namespace upset::test
