// The classes by which retired instructions are counted.
#pragma once

#include "sim/isa/operation.hpp"

namespace upset::sim {

enum class InstructionClass : std::uint8_t {
    arithmetic,
    integer_load,
    integer_store,
    atomic,
    system,
    branch,
    jump,
    jump_register,
    multiplication,
    division,
    float_load,
    float_store,
    float_other,
};

struct InstructionMix {
    std::array<std::uint64_t, static_cast<std::size_t>(InstructionClass::float_other) + 1> counts{};

    std::uint64_t& operator[](InstructionClass kind) {
        return counts[static_cast<std::size_t>(kind)];
    }
    std::uint64_t operator[](InstructionClass kind) const {
        return counts[static_cast<std::size_t>(kind)];
    }
    bool operator==(const InstructionMix&) const = default;
};

constexpr InstructionClass class_of(const Operation& operation) {
    using enum InstructionClass;
    const Opcode code = operation.code;
    switch (group_of(code)) {
    case Group::integer:
        if (code >= Opcode::divide) {
            return division;
        }
        return code >= Opcode::multiply ? multiplication : arithmetic;
    case Group::branch: return branch;
    case Group::memory:
        if (code == Opcode::store) {
            return operation.b >= first_float_register ? float_store : integer_store;
        }
        return code == Opcode::load_float ? float_load : integer_load;
    case Group::atomic: return atomic;
    case Group::floating: return float_other;
    default: break;
    }
    switch (code) {
    case Opcode::pc_relative: return arithmetic;
    case Opcode::jump: return jump;
    case Opcode::jump_register: return jump_register;
    default: return system;
    }
}

} // namespace upset::sim
