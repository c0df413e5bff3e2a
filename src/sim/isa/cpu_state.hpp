// The architectural state of one hardware thread, and the traps that it can raise.
#pragma once

#include <array>
#include <cstdint>

namespace upset::sim {

/// An index into CpuState::registers.
using Register = std::uint8_t;

inline constexpr Register zero_register = 0;
inline constexpr Register first_float_register = 32;
inline constexpr Register register_count = 64;
/// Takes the results that an instruction throws away, so no engine tests for the zero register.
inline constexpr Register discard_register = register_count;

struct CpuState {
    static constexpr std::uint64_t no_reservation = ~std::uint64_t{0};

    std::array<std::uint64_t, register_count + 1> registers{}; ///< integer, then floating-point
    std::uint64_t pc = 0;
    std::uint64_t retired = 0;
    /// Guest time that no instruction accounts for: traps, the kernel's work, and sleeps.
    std::uint64_t idle_time = 0;
    std::uint64_t reservation = no_reservation;
    std::uint32_t float_flags = 0;
    std::uint32_t rounding_mode = 0;
    std::uint64_t sleep_cycles = 0; ///< that firmware has waited for interrupts
    std::uint64_t period = 1;       ///< the guest time of an instruction

    /// Whether the two differ in nothing but their registers and their time.
    [[nodiscard]] bool same_control_state(const CpuState& other) const {
        return pc == other.pc && reservation == other.reservation &&
               float_flags == other.float_flags && rounding_mode == other.rounding_mode;
    }
    /// A bit for each register that differs.
    [[nodiscard]] std::uint64_t differing_registers(const CpuState& other) const {
        std::uint64_t differing = 0;
        for (Register index = 0; index < register_count; ++index) {
            differing |= std::uint64_t{registers[index] != other.registers[index] ? 1U : 0U}
                         << index;
        }
        return differing;
    }

    /// In nanoseconds.
    [[nodiscard]] std::uint64_t guest_time() const { return (retired * period) + idle_time; }
};

enum class TrapCause : std::uint8_t {
    none,
    system_call,
    breakpoint,
    illegal_instruction,
    fetch_fault,
    load_fault,
    store_fault,
    misaligned_atomic,
    privileged,
};

/// The instruction at `pc` raised it, has changed nothing and has not retired.
struct Trap {
    TrapCause cause = TrapCause::none;
    std::uint64_t address = 0;

    explicit operator bool() const { return cause != TrapCause::none; }
};

} // namespace upset::sim
