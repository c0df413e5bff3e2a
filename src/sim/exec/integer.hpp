// The meaning of the integer operations, as pure functions.
#pragma once

#include "sim/isa/values.hpp"

#include <algorithm>
#include <limits>
#include <type_traits>

namespace upset::sim {

template <class Unsigned>
constexpr Unsigned integer_result(Opcode code, Unsigned a, Unsigned b) {
    using Signed = std::make_signed_t<Unsigned>;
    constexpr unsigned bits = std::numeric_limits<Unsigned>::digits;
    constexpr Unsigned all_ones = ~Unsigned{0};
    const auto signed_a = static_cast<Signed>(a);
    const auto signed_b = static_cast<Signed>(b);

    switch (code) {
    case Opcode::add:
    case Opcode::atomic_add: return a + b;
    case Opcode::subtract: return a - b;
    case Opcode::bit_and:
    case Opcode::atomic_and: return a & b;
    case Opcode::bit_or:
    case Opcode::atomic_or: return a | b;
    case Opcode::bit_xor:
    case Opcode::atomic_xor: return a ^ b;
    case Opcode::shift_left: return a << (b % bits);
    case Opcode::shift_right: return a >> (b % bits);
    case Opcode::shift_right_signed: return signed_a >> (b % bits);
    case Opcode::less: return signed_a < signed_b ? 1 : 0;
    case Opcode::less_unsigned: return a < b ? 1 : 0;
    case Opcode::multiply: return a * b;
    case Opcode::multiply_high: return (__int128_t{signed_a} * signed_b) >> bits;
    case Opcode::multiply_high_mixed: return (__int128_t{signed_a} * b) >> bits;
    case Opcode::multiply_high_unsigned: return (__uint128_t{a} * b) >> bits;
    case Opcode::divide:
        if (b == 0) {
            return all_ones;
        }
        return signed_b == -1 ? 0 - a : static_cast<Unsigned>(signed_a / signed_b);
    case Opcode::divide_unsigned: return b == 0 ? all_ones : a / b;
    case Opcode::remainder:
        if (b == 0) {
            return a;
        }
        return signed_b == -1 ? 0 : signed_a % signed_b;
    case Opcode::remainder_unsigned: return b == 0 ? a : a % b;
    case Opcode::atomic_minimum: return std::min(signed_a, signed_b);
    case Opcode::atomic_maximum: return std::max(signed_a, signed_b);
    case Opcode::atomic_minimum_unsigned: return std::min(a, b);
    case Opcode::atomic_maximum_unsigned: return std::max(a, b);
    case Opcode::atomic_swap:
    default: return b;
    }
}

constexpr std::uint64_t integer_result(const Operation& operation, std::uint64_t a,
                                       std::uint64_t b) {
    return operation.width == 4
               ? sign_extended(integer_result<std::uint32_t>(operation.code, a, b), 4)
               : integer_result<std::uint64_t>(operation.code, a, b);
}

constexpr bool is_taken(Opcode branch, std::uint64_t a, std::uint64_t b) {
    switch (branch) {
    case Opcode::branch_equal: return a == b;
    case Opcode::branch_not_equal: return a != b;
    case Opcode::branch_less: return static_cast<std::int64_t>(a) < static_cast<std::int64_t>(b);
    case Opcode::branch_not_less:
        return static_cast<std::int64_t>(a) >= static_cast<std::int64_t>(b);
    case Opcode::branch_less_unsigned: return a < b;
    default: return a >= b;
    }
}

} // namespace upset::sim
