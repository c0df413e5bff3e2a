// Chooses the instructions that are translated together, and the registers that they keep at hand.
#pragma once

#include "sim/exec/interpreter.hpp"

namespace upset::sim::jit {

/// Instructions are counted once a block, so an allowance of this many always lets one start.
inline constexpr unsigned longest_block = 48;
inline constexpr std::size_t host_register_count = 11;

/// The guest register in each host register. The others are in the Context.
using RegisterMap = std::array<Register, host_register_count>;

/// What holds between traces.
RegisterMap usual_registers();

struct Step {
    Operation operation;
    std::uint64_t pc = 0;
    std::optional<std::size_t> target; ///< the step that it jumps to, if that is in the trace
    bool starts_block = false;
    bool is_target = false;
    unsigned remaining = 0; ///< in its block, itself included

    [[nodiscard]] std::uint64_t next_pc() const { return pc + operation.length; }
    [[nodiscard]] std::uint64_t target_pc() const { return pc + operation.immediate; }
};

/// Consecutive instructions with one entry. If they jump back to it, they end with that loop.
struct Trace {
    std::vector<Step> steps; ///< empty if the first instruction cannot be fetched
    RegisterMap registers{};
};

Trace select_trace(std::uint64_t pc, const Context& context, Interpreter& decoder);

/// Whether the next instruction can follow it, at once or after a return.
bool falls_through(const Operation& operation);

} // namespace upset::sim::jit
