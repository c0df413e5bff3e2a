// A guest program under construction, which reports its whole state at every signal.
//
// Its handler writes a Record to stdout and steps over the instruction, so `ebreak` is a
// checkpoint, and no register has to be kept from the code under test. After a fetch fault it
// resumes at `ra`. At its end the program writes out the scratch pages.
#pragma once

#include "differential/encoding.hpp"

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace upset::test {

/// Nothing is mapped within a mebibyte of the scratch pages but the read-only page just above.
namespace layout {
inline constexpr std::uint64_t page = 4096;
inline constexpr std::uint64_t code = 0x1'0000;
inline constexpr std::uint64_t constants = 0x1000'0000;
inline constexpr std::uint64_t scratch = 0x2000'0000;
inline constexpr std::uint64_t scratch_middle = scratch + page;
inline constexpr std::uint64_t read_only = scratch + 2 * page;
inline constexpr std::uint64_t data_words = 3 * page / 8;
inline constexpr std::uint64_t window_size = 256;
inline constexpr std::uint64_t window = scratch_middle - window_size / 2;
/// An executable page, which ends in the first half of an instruction.
inline constexpr std::uint64_t cut_code = 0x3000'0000;
} // namespace layout

struct Record {
    std::uint64_t signal;
    std::uint64_t address;
    std::array<std::uint64_t, 64> registers; ///< pc, x1 to x31, f0 to f31
    std::uint64_t fcsr;
    std::array<std::uint64_t, layout::window_size / 8> window;

    bool operator==(const Record&) const = default;
};

class Image {
public:
    /// `data` fills the scratch pages and the read-only page.
    Image(bool writable_code, std::vector<std::uint64_t> data);

    [[nodiscard]] std::uint64_t here() const { return layout::code + 2 * code_.size(); }
    /// Returns the instruction's address.
    std::uint64_t emit(Word word);
    /// Sets the target of a branch or jump that was emitted with none.
    void aim(std::uint64_t jump, std::uint64_t target);
    /// Returns the address of the first of them.
    std::uint64_t add_constants(const std::vector<std::uint64_t>& values);
    /// Two instructions, which change no other register.
    void set(Word rd, std::uint64_t value);
    void finish();

    [[nodiscard]] std::string elf() const;
    /// The instructions from one address to another, in hexadecimal.
    [[nodiscard]] std::string listing(std::uint64_t first, std::uint64_t last) const;

private:
    [[nodiscard]] Word word_at(std::uint64_t address) const;
    void system_call(int number);
    void write_memory(std::uint64_t address, std::uint64_t size);
    void emit_handler();
    void install_handler();

    bool writable_code_;
    std::uint64_t entry_ = 0;
    std::vector<std::uint16_t> code_;
    std::vector<std::uint64_t> constants_;
    std::vector<std::uint64_t> data_;
};

} // namespace upset::test
