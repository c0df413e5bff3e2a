// Pieces that the decoders of long and of compressed instructions share.
#pragma once

#include "sim/isa/riscv.hpp"

#include <span>

namespace upset::sim::riscv {

constexpr std::uint32_t field(std::uint32_t bits, unsigned high, unsigned low) {
    return (bits >> low) & (~std::uint32_t{0} >> (31 - high + low));
}

constexpr std::int32_t sign_extend(std::uint32_t value, unsigned bits) {
    return static_cast<std::int32_t>(value << (32 - bits)) >> (32 - bits);
}

constexpr Register written(std::uint32_t index) {
    return index == zero_register ? discard_register : index;
}

/// A line of a decode table.
struct Encoding {
    using Operands = void (*)(std::uint32_t bits, Operation& operation);

    std::uint32_t mask = 0;
    std::uint32_t match = 0;
    Opcode code;
    std::uint8_t width;
    Operands operands;
    const char* syntax; ///< with the placeholders of riscv_disassembly.cpp

    /// `pattern` has the highest bit first: `0`, `1`, `.` for either, and spaces.
    consteval Encoding(std::string_view pattern, Opcode opcode, std::uint8_t bytes, Operands form,
                       const char* text)
        : code(opcode), width(bytes), operands(form), syntax(text) {
        for (const char bit : pattern) {
            if (bit != ' ') {
                mask = mask << 1 | (bit == '.' ? 0 : 1);
                match = match << 1 | (bit == '1' ? 1 : 0);
            }
        }
    }
};

/// The first line that fits counts. Null if none does.
inline const Encoding* find_encoding(std::span<const Encoding> table, std::uint32_t bits) {
    for (const Encoding& encoding : table) {
        if ((bits & encoding.mask) == encoding.match) {
            return &encoding;
        }
    }
    return nullptr;
}

inline Operation look_up(std::span<const Encoding> table, std::uint32_t bits) {
    Operation operation;
    if (const Encoding* encoding = find_encoding(table, bits)) {
        operation.code = encoding->code;
        operation.width = encoding->width;
        encoding->operands(bits, operation);
    }
    return operation.code == Opcode::illegal ? Operation{} : operation;
}

std::span<const Encoding> long_encodings();
std::span<const Encoding> short_encodings();

inline void no_operands(std::uint32_t /*bits*/, Operation& /*operation*/) {}

/// The calling convention links through ra or t0.
inline void add_hint(Operation& jump) {
    const auto links = [](Register index) { return index == return_address || index == 5; };
    if (links(jump.destination)) {
        jump.mode = static_cast<std::uint8_t>(JumpHint::call);
    } else if (links(jump.a) && jump.destination == discard_register) {
        jump.mode = static_cast<std::uint8_t>(JumpHint::return_from_call);
    }
}

Operation decode_compressed(std::uint32_t bits);

} // namespace upset::sim::riscv
