// The timer, the interrupt controller and the serial port of QEMU's `virt`, for one hart in
// machine mode. Each takes offsets from its own base address.
#pragma once

#include "sim/platform/board/setup.hpp"

#include <array>
#include <bitset>

namespace upset::sim::board {

/// A count that rises at some rate with guest time, or with another count, and can be set.
struct Counter {
    std::uint64_t offset = 0;

    [[nodiscard]] std::uint64_t at(std::uint64_t base) const { return base + offset; }
    void set(std::uint64_t value, std::uint64_t base) { offset = value - base; }
    bool operator==(const Counter&) const = default;
};

std::uint64_t ticks_in(std::uint64_t nanoseconds, std::uint64_t rate);

/// An access to some bytes of a register. `value` is what a store writes, and a load gets.
struct BusAccess {
    std::uint64_t offset = 0;
    unsigned size = 0;
    bool is_store = false;
    std::uint64_t value = 0;

    /// Carries it out on a register of `bytes` at `start`, if it lies within that.
    bool use(std::uint64_t start, unsigned bytes, std::uint64_t& contents);
};

struct Clint {
    Counter time;
    std::uint64_t compare = 0;
    std::uint64_t software_interrupt = 0;

    /// Returns whether the access has depended on the time, which is given in the timer's ticks.
    bool access(BusAccess& access, std::uint64_t ticks);
    /// The guest time from which the timer's interrupt is pending.
    [[nodiscard]] std::uint64_t due_time(std::uint64_t rate) const;
    bool operator==(const Clint&) const = default;
};

class Plic {
public:
    void access(BusAccess& access);
    /// A source whose line is high asks again as soon as its last request is completed.
    void raise(unsigned source) { pending_.set(source); }
    void set_line(unsigned source, bool is_high) {
        pending_[source] = is_high && !claimed_[source];
    }
    /// The source that interrupts the hart, or 0.
    [[nodiscard]] unsigned best_source() const;
    bool operator==(const Plic&) const = default;

private:
    using Sources = std::bitset<Config::interrupt_sources>;

    std::array<std::uint8_t, Config::interrupt_sources> priorities_{};
    Sources pending_;
    Sources enabled_;
    Sources claimed_;
    std::uint8_t threshold_ = 0;
};

/// A 16550 that sends at once.
class Uart {
public:
    static constexpr unsigned interrupt_source = 10;
    enum class Effect : std::uint8_t { none, sends, receives };

    /// `next` is the character that waits to be received.
    Effect access(BusAccess& access, std::optional<char> next);
    [[nodiscard]] bool interrupts(bool has_input) const { return cause(has_input) != no_cause; }
    bool operator==(const Uart&) const = default;

private:
    static constexpr std::uint8_t no_cause = 1;

    [[nodiscard]] std::uint8_t cause(bool has_input) const;
    std::uint8_t read(std::uint64_t offset, bool has_input);

    /// The eight registers as they were written, and then the divisor's two.
    std::array<std::uint8_t, 10> written_{};
    bool reports_empty_ = false;
};

} // namespace upset::sim::board
