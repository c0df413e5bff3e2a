// What a fault hit and who read it, in the words of the program's source.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace upset::campaign {

/// An instruction. What is not known is empty, or 0.
struct Place {
    std::uint64_t pc = 0;
    std::string function;       ///< the innermost one, which may be inlined
    std::string outer_function; ///< the one with a frame: `function`, unless that is inlined
    std::string file;
    std::uint64_t line = 0;
};

/// Something of the program's that takes up registers or memory.
struct Holder {
    enum class Kind : std::uint8_t {
        variable, ///< global or static
        local,    ///< a local variable or parameter, in a register or a frame
        frame,    ///< the rest of a function's stack frame
        stack,    ///< outside any frame that is known
        heap,
        code,
        data, ///< without a symbol: constants, tables of the linker, a library's
    };

    Kind kind = Kind::data;
    std::string name;
    std::string function;   ///< that a local, a frame or a static local belongs to
    std::uint64_t size = 0; ///< in bytes; 0 if it is not known or varies
};

constexpr std::string_view name_of(Holder::Kind kind) {
    switch (kind) {
    case Holder::Kind::variable: return "variable";
    case Holder::Kind::local: return "local";
    case Holder::Kind::frame: return "frame";
    case Holder::Kind::stack: return "stack";
    case Holder::Kind::heap: return "heap";
    case Holder::Kind::code: return "code";
    case Holder::Kind::data: return "data";
    }
    return {};
}

/// Runs are many, and places and holders few. So a back end makes each of those once, keeps it for
/// as long as it lives itself, and results point to it.
struct Holding {
    const Holder* holder = nullptr;
    std::uint64_t offset = 0; ///< in bytes from its start

    bool operator==(const Holding&) const = default;
};

} // namespace upset::campaign
