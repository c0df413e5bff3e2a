// Runs a generated program under qemu, and says where two runs of one first differ.
#pragma once

#include "differential/image.hpp"

#include <gtest/gtest.h>

#include <string>

namespace upset::test {

/// A program as an ELF file, which lasts as long as this does unless the test has failed.
class ProgramFile {
public:
    explicit ProgramFile(const Image& image);
    ProgramFile(const ProgramFile&) = delete;
    ProgramFile& operator=(const ProgramFile&) = delete;
    ~ProgramFile();

    [[nodiscard]] const std::string& path() const { return path_; }

private:
    std::string path_;
};

/// The program's stdout. Throws unless it exits with status 0.
std::string run_under_qemu(const ProgramFile& file);

std::vector<Record> records_of(const std::string& transcript);

testing::AssertionResult same_transcript(const Image& image, const std::string& expected,
                                         const std::string& actual);

/// 1 to `usual`, or UPSET_DIFFERENTIAL_SCALE times as many; or UPSET_DIFFERENTIAL_SEED alone.
std::vector<std::uint64_t> seeds(std::uint64_t usual);

} // namespace upset::test
