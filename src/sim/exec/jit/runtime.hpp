// What translated code calls for everything that is not its fast case.
#pragma once

#include "sim/exec/jit/trace.hpp"

namespace upset::sim::jit {

/// What must happen after translated code has left.
struct Exit {
    enum class Next : std::uint8_t { dispatch, interpret_one, interpret_block };

    Trap trap;
    Next next = Next::dispatch;
};

/// A place in translated code that can call `serve`.
struct CallSite {
    enum class Request : std::uint8_t {
        refill,          ///< the budget does not cover this block
        fetch,           ///< the line in which the instruction starts has no grant
        fetch_rest,      ///< nor has the one in which it ends
        execute,         ///< carry out the whole instruction
        interpret_block, ///< a register is watched, or a group of accesses is not granted
    };

    std::uint64_t pc;
    Operation operation;
    std::uint8_t remaining;       ///< in its block, which the budget has already paid for
    std::uint8_t remaining_bytes; ///< of those instructions
    Request request;
};

/// Lives in the arena's engine space, since translated code reads and writes it.
struct Runtime {
    /// By the logarithm of an access's size: the bits that its address must not have.
    std::array<std::uint64_t, 4> forbidden_address_bits{};
    /// Of a 4-byte and an 8-byte value, each as a 16-byte operand.
    std::array<std::array<std::uint64_t, 2>, 2> sign_bits{{{1ULL << 31, 0}, {1ULL << 63, 0}}};
    std::array<std::uint8_t, 64> flags_by_host_status{};
    std::array<std::uint64_t, most_skipped> scratch{};
    std::uintptr_t entry_stack = 0;
    /// The instructions that have retired are `budget_end - budget`, between blocks.
    std::int64_t budget = 0;
    std::uint64_t budget_end = 0;

    Context* context = nullptr;
    Pacer* pacer = nullptr;
    const CallSite* sites = nullptr;
    Exit exit;
    bool checks_fetches = false;

    using Entry = void (*)(const void* code);
    Exit run(Entry entry, const void* code, std::uint64_t allowance);
};

/// Returns whether translated code must leave. All guest registers are in the Context meanwhile.
/// Nothing that it calls may compute in floating point, since the host's flags are the guest's.
bool serve(Runtime* runtime, std::uint32_t site) noexcept;

} // namespace upset::sim::jit
