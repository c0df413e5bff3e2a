#include "sim/exec/floating.hpp"

#include "sim/exec/integer.hpp"

namespace upset::sim {
namespace {

using softfloat::Environment;
using softfloat::Float;

template <class Bits>
Bits unboxed(std::uint64_t value) {
    return sizeof(Bits) == 4 && value < nan_box ? Float<Bits>::canonical_nan : value;
}

template <class Bits>
std::uint64_t boxed(Bits value) {
    return sizeof(Bits) == 4 ? nan_box | value : value;
}

softfloat::IntegerType integer_type(const Operation& operation) {
    const auto format = static_cast<IntegerFormat>(operation.immediate);
    return {format >= IntegerFormat::signed64 ? 64U : 32U,
            format == IntegerFormat::signed32 || format == IntegerFormat::signed64};
}

template <class Bits>
std::uint64_t result_at_width(const Operation& operation, std::uint64_t raw_a, Bits b, Bits c,
                              Environment& environment) {
    using F = Float<Bits>;
    constexpr Bits sign = F::sign;
    const Bits a = unboxed<Bits>(raw_a);

    switch (operation.code) {
    case Opcode::float_add: return boxed(F::add(a, b, environment));
    case Opcode::float_subtract: return boxed(F::add(a, b ^ sign, environment));
    case Opcode::float_multiply: return boxed(F::multiply(a, b, environment));
    case Opcode::float_divide: return boxed(F::divide(a, b, environment));
    case Opcode::float_square_root: return boxed(F::square_root(a, environment));
    case Opcode::float_multiply_add: return boxed(F::multiply_add(a, b, c, environment));
    case Opcode::float_multiply_subtract:
        return boxed(F::multiply_add(a, b, c ^ sign, environment));
    case Opcode::float_negated_multiply_add:
        return boxed(F::multiply_add(a ^ sign, b, c, environment));
    case Opcode::float_negated_multiply_subtract:
        return boxed(F::multiply_add(a ^ sign, b, c ^ sign, environment));
    case Opcode::float_copy_sign: return boxed<Bits>((a & ~sign) | (b & sign));
    case Opcode::float_copy_negated_sign: return boxed<Bits>((a & ~sign) | (~b & sign));
    case Opcode::float_multiply_signs: return boxed<Bits>(a ^ (b & sign));
    case Opcode::float_minimum: return boxed(F::minimum(a, b, environment));
    case Opcode::float_maximum: return boxed(F::maximum(a, b, environment));
    case Opcode::float_equal: return F::equal(a, b, environment) ? 1 : 0;
    case Opcode::float_less: return F::less(a, b, environment) ? 1 : 0;
    case Opcode::float_less_or_equal: return F::less_or_equal(a, b, environment) ? 1 : 0;
    case Opcode::float_classify: return std::uint64_t{1} << F::classify(a);
    case Opcode::float_convert:
        return sizeof(Bits) == 4 ? boxed(softfloat::narrow(raw_a, environment))
                                 : softfloat::widen(unboxed<std::uint32_t>(raw_a), environment);
    case Opcode::float_to_integer: return F::to_integer(a, integer_type(operation), environment);
    case Opcode::float_from_integer:
        return boxed(F::from_integer(raw_a, integer_type(operation), environment));
    case Opcode::float_to_bits: return sign_extended(raw_a, sizeof(Bits));
    case Opcode::float_from_bits:
    default: return boxed<Bits>(raw_a);
    }
}

} // namespace

std::uint64_t float_result(const Operation& operation, std::uint64_t a, std::uint64_t b,
                           std::uint64_t c, Environment& environment) {
    if (operation.width == 4) {
        return result_at_width(operation, a, unboxed<std::uint32_t>(b), unboxed<std::uint32_t>(c),
                               environment);
    }
    return result_at_width(operation, a, b, c, environment);
}

} // namespace upset::sim
