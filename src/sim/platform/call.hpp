// One entry into the kernel: its arguments, and what every system call needs.
#pragma once

#include "sim/platform/state.hpp"

namespace upset::sim::os {

struct Call {
    State& state;
    CpuState& cpu;
    UserMemory& memory;
    bool used_other_registers = false;
    /// The signal mask from before a call that waits under another one.
    std::optional<std::uint64_t> mask_to_restore = std::nullopt;

    [[nodiscard]] std::uint64_t argument(unsigned index) const {
        return cpu.registers[first_argument + index];
    }
    /// Linux ignores the upper half of an argument that is declared `int` or `unsigned`.
    [[nodiscard]] std::uint32_t word(unsigned index) const {
        return static_cast<std::uint32_t>(argument(index));
    }
    [[nodiscard]] std::int32_t integer(unsigned index) const {
        return static_cast<std::int32_t>(argument(index));
    }
    [[nodiscard]] std::int64_t offset(unsigned index) const {
        return static_cast<std::int64_t>(argument(index));
    }
    /// The open file that an argument names, or null; also null if it is only a path.
    [[nodiscard]] const OpenFile* file(unsigned index) const {
        const OpenFile* found = state.descriptors->find(word(index));
        return found != nullptr && !found->is_path_only() ? found : nullptr;
    }

    template <class T>
    [[nodiscard]] bool load(std::uint64_t address, T& value) const {
        return memory.read(VirtualAddress(address), std::as_writable_bytes(std::span(&value, 1)));
    }
    template <class T>
    [[nodiscard]] bool store(std::uint64_t address, const T& value) const {
        static_assert(std::has_unique_object_representations_v<T>, "padding is the host's garbage");
        return memory.write(VirtualAddress(address), std::as_bytes(std::span(&value, 1)));
    }
    /// These return 0 or -EFAULT. The second lets a null pointer pass.
    template <class T>
    [[nodiscard]] Result give(std::uint64_t address, const T& value) const {
        return store(address, value) ? 0 : -EFAULT;
    }
    template <class T>
    [[nodiscard]] Result give_if_wanted(std::uint64_t address, const T& value) const {
        return address == 0 ? 0 : give(address, value);
    }
    /// Reads up to the closing zero and no further. Returns the length, or an error.
    [[nodiscard]] Result load_string(std::uint64_t address, std::span<char> text) const;

    /// Notes something that we lack, and returns `-error`.
    [[nodiscard]] Result lacks(std::string_view feature, int error = ENOSYS) const;
    /// These end the process unless it has ended. The guest never sees what they return.
    Result end(Termination::Cause cause, int code = 0) const;
    Result block_forever() const { return end(Termination::Cause::blocked_forever); }
    Result overflow_output() const { return end(Termination::Cause::output_limit); }
};

struct SystemCall {
    std::uint32_t number;
    Result (*run)(Call&);
};
using SystemCalls = std::vector<SystemCall>;

template <Result Value>
Result always(Call& /*call*/) {
    return Value;
}

// Each is in the file of its name.
SystemCalls calls_descriptors();
SystemCalls calls_folders();
SystemCalls calls_memory();
SystemCalls calls_missing();
SystemCalls calls_names();
SystemCalls calls_open();
SystemCalls calls_poll();
SystemCalls calls_process();
SystemCalls calls_signals();
SystemCalls calls_status();
SystemCalls calls_time();
SystemCalls calls_transfer();

/// Runs the system call that a7 names.
Result dispatch(Call& call);

} // namespace upset::sim::os
