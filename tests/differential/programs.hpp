// The kinds of random program. Each is a function of its seed, and ends whatever its values are.
#pragma once

#include "differential/image.hpp"

#include <cstdint>

namespace upset::test {

/// Single operations, each in a loop over awkward operands, with a checkpoint after every result.
Image operand_sweeps(std::uint64_t seed);

/// Every compressed encoding that does not jump.
Image compressed_sweep(std::uint64_t seed);

enum class Rewriting : std::uint8_t {
    none,
    /// The code changes itself, with `fence.i` or a jump between the store and its target.
    fenced,
    /// Also with nothing between. The manual lets such a fetch be stale; upset never does.
    unfenced,
};

/// Sequences of all instructions, within branches, loops, calls and indirect jumps.
Image structured_program(std::uint64_t seed, Rewriting rewriting);

} // namespace upset::test
