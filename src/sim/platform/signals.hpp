// A process's signal handlers, mask and pending signals, and their delivery.
#pragma once

#include "sim/platform/linux_abi.hpp"

#include <array>
#include <vector>

namespace upset::sim::os {

struct Call;

inline constexpr int signal_count = 64;

constexpr std::uint64_t signal_bit(int signal) {
    return std::uint64_t{1} << (signal - 1);
}
inline constexpr std::uint64_t blockable_signals = ~(signal_bit(SIGKILL) | signal_bit(SIGSTOP));

/// Linux's `struct sigaction`.
struct SignalAction {
    static constexpr std::uint64_t by_default = 0;
    static constexpr std::uint64_t ignore = 1;

    std::uint64_t handler = by_default;
    std::uint64_t flags = 0;
    std::uint64_t mask = 0;

    bool operator==(const SignalAction&) const = default;
};

/// Linux's `stack_t`.
struct SignalStack {
    std::uint64_t start = 0;
    std::uint32_t flags = 0;
    std::uint32_t padding = 0;
    std::uint64_t size = 0;

    [[nodiscard]] bool holds(std::uint64_t pointer) const {
        return pointer > start && pointer - start <= size;
    }
    bool operator==(const SignalStack&) const = default;
};

/// The start of Linux's `siginfo_t`, after which we leave zeros.
struct SignalInfo {
    std::int32_t signal = 0;
    std::int32_t error = 0;
    std::int32_t code = 0;
    std::int32_t padding = 0;
    std::uint64_t source = 0; ///< a fault's address, or the sender's process and user
    std::uint64_t value = 0;

    bool operator==(const SignalInfo&) const = default;
};

struct FullSignalInfo {
    SignalInfo start;
    std::array<std::uint64_t, 12> rest{};
};

struct Signals {
    std::array<SignalAction, signal_count + 1> actions{};
    std::uint64_t blocked = 0;
    std::vector<SignalInfo> pending; ///< by number, then in order of arrival
    SignalStack alternate_stack;

    [[nodiscard]] bool ignores(int signal) const;
    [[nodiscard]] std::uint64_t pending_set() const;
    /// Removes the first pending signal of a set, which must have one.
    SignalInfo take(std::uint64_t set);
    /// The alternate stack as `sigaltstack` reports it, and sets it.
    [[nodiscard]] SignalStack describe_stack(std::uint64_t pointer) const;
    Result set_stack(SignalStack stack, std::uint64_t pointer);

    bool operator==(const Signals&) const = default;
};

/// A signal that the process sends to itself.
SignalInfo own_signal(int signal, int code = SI_USER);
Result send_signal(Call& call, const SignalInfo& info);
/// Delivers a signal at once. It is fatal if it is blocked or ignored.
void force_signal(Call& call, const SignalInfo& info);
void deliver_pending_signals(Call& call);

/// Saves the registers on the stack and enters the handler. Fails if the stack cannot be written.
bool enter_handler(Call& call, const SignalInfo& info, std::uint64_t mask_to_restore);
/// The reverse. Fails if the stack cannot be read.
bool leave_handler(Call& call);

} // namespace upset::sim::os
