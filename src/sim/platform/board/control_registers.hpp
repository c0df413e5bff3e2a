// The machine-mode CSRs that hold state, which faults can hit.
#pragma once

#include "common/forcing.hpp"

#include <array>
#include <cstdint>
#include <string>
#include <utility>

namespace upset::sim::board {

inline constexpr unsigned pmp_entries = 16;

/// Each PMP entry's settings and address are registers of their own here.
// NOLINTNEXTLINE(readability-enum-initial-value): only the arrays have a length
enum class Csr : std::uint8_t {
    status,
    interrupt_enable,
    trap_vector,
    counter_enable,
    scratch,
    exception_pc,
    cause,
    trap_value,
    first_pmp_settings,
    first_pmp_address = first_pmp_settings + pmp_entries,
    end = first_pmp_address + pmp_entries,
};
inline constexpr std::size_t csr_count = static_cast<std::size_t>(Csr::end);

constexpr Csr operator+(Csr csr, unsigned count) {
    return static_cast<Csr>(static_cast<unsigned>(csr) + count);
}

/// `mstatus`, ..., `pmp0cfg`, ..., `pmpaddr0`, ...
std::string name_of(Csr csr);
/// How many bits it has, of which some may be wired to a constant.
unsigned width_of(Csr csr, bool is_narrow);

namespace status {
inline constexpr std::uint64_t interrupts = 1U << 3;
inline constexpr std::uint64_t previous_interrupts = 1U << 7;
inline constexpr std::uint64_t previous_mode = 3U << 11;
inline constexpr std::uint64_t floats = 3U << 13;
inline constexpr std::uint64_t accesses_as_previous = 1U << 17;
inline constexpr std::uint64_t traps_waiting = 1U << 21;
} // namespace status

enum Interrupt : std::uint8_t { software = 3, timer = 7, external = 11 };

class ControlRegisters {
public:
    explicit ControlRegisters(bool is_narrow) : is_narrow_(is_narrow) {}

    /// Is no use of its value.
    [[nodiscard]] std::uint64_t peek(Csr csr) const { return cell(csr).value; }
    [[nodiscard]] std::uint64_t original(Csr csr) const { return peek(csr) ^ cell(csr).error; }
    std::uint64_t read(Csr csr) {
        has_misread_ = has_misread_ || cell(csr).error != 0;
        return peek(csr);
    }
    /// Keeps only the bits that exist.
    void write(Csr csr, std::uint64_t value);

    void strike(Csr csr, Forcing forcing);
    void hold(Csr csr, Forcing forcing) { cell(csr).held = forcing; }
    [[nodiscard]] bool has_faults() const;
    /// Whether a bit that a fault has changed was read since the last call.
    bool take_misread() { return std::exchange(has_misread_, false); }

    /// Compares what the program can find out.
    bool operator==(const ControlRegisters& other) const;

private:
    struct Cell {
        std::uint64_t value = 0;
        std::uint64_t error = 0;
        Forcing held;
    };

    [[nodiscard]] std::uint64_t existing_bits(Csr csr) const;
    [[nodiscard]] const Cell& cell(Csr csr) const { return cells_[static_cast<std::size_t>(csr)]; }
    Cell& cell(Csr csr) { return cells_[static_cast<std::size_t>(csr)]; }

    std::array<Cell, csr_count> cells_{};
    bool is_narrow_;
    bool has_misread_ = false;
};

} // namespace upset::sim::board
