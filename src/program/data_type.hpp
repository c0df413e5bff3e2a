// The layout of a C type.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace upset::program {

/// Counted from the lowest bit of the first byte. A width of 0 stands for whole bytes.
struct BitField {
    unsigned first = 0; ///< below 8
    unsigned width = 0;
};

struct DataType {
    enum class Kind : std::uint8_t {
        integer,
        pointer,
        array,
        structure, ///< or a union
        other,     ///< such as a floating-point number, or a symbol that has no DWARF
    };

    struct Member {
        std::string name;
        std::uint64_t offset = 0;
        const DataType* type = nullptr;
        BitField bits{};
        bool is_alias = false; ///< its bytes are also those of a union's largest member
    };

    Kind kind = Kind::other;
    std::uint64_t size = 0;
    bool is_signed = false;
    const DataType* element = nullptr; ///< of an array
    std::uint64_t count = 0;           ///< of an array; 0 if it has no bound
    std::vector<Member> members{};     ///< with those of anonymous members and base classes
};

} // namespace upset::program
