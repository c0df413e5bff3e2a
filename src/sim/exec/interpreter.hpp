// Runs instructions one at a time. It is the reference for translated code, which calls it too.
#pragma once

#include "sim/exec/context.hpp"
#include "sim/isa/riscv.hpp"

namespace upset::sim {

/// Carries out the fetched instruction at the pc and retires it, unless it traps.
Trap execute(const Operation& operation, Context& context);

class Interpreter {
public:
    Interpreter(Context& context, riscv::Variant variant);

    /// Only a privileged processor can turn them off.
    void set_floats(bool are_on);

    /// Runs at least one instruction and at most `limit`. It stops after a jump, at a trap, before
    /// a breakpoint, and when the stall limit is passed.
    Trap run(std::uint64_t limit);

    /// What the bits of an instruction mean.
    const Operation& decoded(std::uint32_t bits) {
        Decoded& entry = decoded_[(bits * 0x9e37'79b1) >> (32 - decoded_index_bits)];
        if (entry.bits != bits) {
            decode(bits, entry);
        }
        return entry.operation;
    }

private:
    static constexpr unsigned decoded_index_bits = 12;

    struct Decoded {
        std::uint32_t bits;
        Operation operation;
    };

    void decode(std::uint32_t bits, Decoded& entry) const;

    Context& context_;
    riscv::Variant variant_;
    /// Keyed by the bits and not by the address, so it is never out of date. There is a table with
    /// floating point and one without.
    std::vector<Decoded> tables_;
    Decoded* decoded_;
};

} // namespace upset::sim
