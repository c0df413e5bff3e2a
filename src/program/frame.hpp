// How a function's stack frame and variables lie at one instruction.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace upset::program {

/// A register's value plus an offset. Registers have DWARF's numbers.
struct Relative {
    /// Stands for the canonical frame address: the stack pointer before the call.
    static constexpr unsigned frame_address = ~0U;

    unsigned base = frame_address;
    std::int64_t offset = 0;

    bool operator==(const Relative&) const = default;
};

/// How to get back to the caller. A register that is not listed still has the caller's value.
struct Unwinding {
    struct Saved {
        unsigned index;
        std::optional<Relative> slot; ///< none if the value is lost
    };

    Relative frame_address;
    std::vector<Saved> saved;
};

/// A local variable or parameter, or a part of one that lies by itself.
struct LocalPiece {
    std::string name;
    std::string function;
    std::uint64_t variable_size = 0;
    std::uint64_t offset = 0; ///< in the variable
    std::uint64_t size = 0;
    bool is_in_register = false; ///< `place.base` itself; otherwise in memory at `place`
    Relative place;
};

} // namespace upset::program
