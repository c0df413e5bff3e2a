// Chooses the instructions that are translated together, and the registers that they keep at hand.
#pragma once

#include "sim/exec/interpreter.hpp"

namespace upset::sim::jit {

/// Instructions are counted once a block, so an allowance of this many always lets one start.
inline constexpr unsigned longest_block = 48;
/// The most steps that a branch which selects may skip.
inline constexpr std::size_t most_skipped = 4;
inline constexpr std::size_t host_register_count = 11;
inline constexpr std::size_t host_float_count = 14;

/// The guest register in each host register. The others are in the Context.
using RegisterMap = std::array<Register, host_register_count>;

/// What holds between traces.
RegisterMap usual_registers();

/// Offsets from a register, the last excluded.
struct Span {
    std::int32_t from;
    std::int32_t to;
};

struct Step {
    Operation operation;
    std::uint64_t pc = 0;
    std::optional<std::size_t> target; ///< the step that it jumps to, if that is in the trace
    bool starts_block = false;
    unsigned jumps_to_it = 0;
    unsigned remaining = 0; ///< in its block, itself included

    unsigned skips = 0; ///< for a branch that selects: how many of the next steps it may undo
    std::optional<Span> covers; ///< for an access whose check speaks for later ones
    bool is_covered = false;
    bool keeps_only_low_half = false;

    [[nodiscard]] std::uint64_t next_pc() const { return pc + operation.length; }
    [[nodiscard]] std::uint64_t target_pc() const { return pc + operation.immediate; }
};

/// Consecutive instructions with one entry. If they jump back to it, they end with that loop.
struct Trace {
    std::vector<Step> steps; ///< empty if the first instruction cannot be fetched
    RegisterMap registers{};
    /// The floating-point registers of which host registers keep a copy.
    std::vector<Register> copied_floats{};
    bool is_loop_without_calls = false;
};

Trace select_trace(std::uint64_t pc, const Context& context, Interpreter& decoder,
                   bool takes_shortcuts);

/// Whether the next instruction can follow it, at once or after a return.
bool falls_through(const Operation& operation);

} // namespace upset::sim::jit
