#include "sim/exec/softfloat/softfloat.hpp"

#include "sim/exec/softfloat/format.hpp"

#include <algorithm>
#include <bit>

namespace upset::sim::softfloat {
namespace {

using Wide = __uint128_t;

/// The number `significand` * 2^(exponent - 2 * point), which holds a product exactly.
struct WideNumber {
    bool negative;
    int exponent;
    Wide significand;
};

WideNumber product_of(Number a, Number b) {
    return {a.negative != b.negative, a.exponent + b.exponent, Wide{a.significand} * b.significand};
}

Number shorten(WideNumber number) {
    const int shift = 64 - std::countl_zero(static_cast<std::uint64_t>(number.significand >> 64));
    return {number.negative, number.exponent + shift - point,
            static_cast<std::uint64_t>(shift_right_sticky(number.significand, shift))};
}

/// Bits are lost only if the exponents are far apart, and then next to none cancel.
template <class AnyNumber>
AnyNumber sum_of(AnyNumber a, AnyNumber b) {
    const int exponent = std::max(a.exponent, b.exponent);
    const auto x = shift_right_sticky(a.significand, exponent - a.exponent);
    const auto y = shift_right_sticky(b.significand, exponent - b.exponent);
    if (a.negative == b.negative) {
        return {a.negative, exponent, x + y};
    }
    return x > y ? AnyNumber{a.negative, exponent, x - y} : AnyNumber{b.negative, exponent, y - x};
}

/// The sum of two numbers that cancel.
template <class Bits>
Bits exact_zero(const Environment& environment) {
    return Format<Bits>::with_sign(environment.rounding == Rounding::down, 0);
}

template <class Bits>
Bits invalid_result(Environment& environment) {
    environment.flags |= invalid;
    return Float<Bits>::canonical_nan;
}

/// Whether any operand is a NaN. One that signals raises its flag.
template <class... Bits>
bool any_nan(Environment& environment, Bits... operands) {
    if (!(Format<Bits>::is_nan(operands) || ...)) [[likely]] {
        return false;
    }
    environment.flags |= (Format<Bits>::is_signalling(operands) || ...) ? invalid : 0;
    return true;
}

/// Maps numbers to unsigned integers in the same order, with -0 below +0.
template <class Bits>
Bits rank(Bits a) {
    return Format<Bits>::is_negative(a) ? ~a : a | Format<Bits>::sign;
}

template <class Bits>
Bits choose_number(Bits a, Bits b, bool prefer_a, Environment& environment) {
    using F = Format<Bits>;
    if (!any_nan(environment, a, b)) {
        return prefer_a ? a : b;
    }
    if (!F::is_nan(a)) {
        return a;
    }
    return F::is_nan(b) ? Float<Bits>::canonical_nan : b;
}

template <class To, class From>
To convert(From a, Environment& environment) {
    using F = Format<From>;
    if (any_nan(environment, a)) {
        return Float<To>::canonical_nan;
    }
    if (F::is_zero(a) || F::is_infinite(a)) {
        return Format<To>::with_sign(F::is_negative(a), F::is_zero(a) ? 0 : Format<To>::infinity);
    }
    return Format<To>::round(F::unpack(a), environment);
}

/// Takes an exponent below 64.
Rounded round_to_integer(Number number, Rounding rounding) {
    if (number.exponent >= point) {
        return {number.significand << (number.exponent - point), true};
    }
    const int distance = point - number.exponent;
    const int excess = std::max(distance - 63, 0);
    return shift_right_rounding(number.negative, shift_right_sticky(number.significand, excess),
                                distance - excess, rounding);
}

std::uint64_t sign_extend_word(std::uint64_t value) {
    return static_cast<std::uint64_t>(static_cast<std::int32_t>(value));
}

} // namespace

template <class Bits>
Bits Float<Bits>::add(Bits a, Bits b, Environment& environment) {
    using F = Format<Bits>;
    if (any_nan(environment, a, b)) {
        return canonical_nan;
    }
    if ((a ^ b) == sign) {
        return F::is_infinite(a) ? invalid_result<Bits>(environment)
                                 : exact_zero<Bits>(environment);
    }
    if (F::is_infinite(a) || F::is_zero(b)) {
        return a;
    }
    if (F::is_infinite(b) || F::is_zero(a)) {
        return b;
    }
    return F::round(sum_of(F::unpack(a), F::unpack(b)), environment);
}

template <class Bits>
Bits Float<Bits>::multiply(Bits a, Bits b, Environment& environment) {
    using F = Format<Bits>;
    if (any_nan(environment, a, b)) {
        return canonical_nan;
    }
    const bool zero = F::is_zero(a) || F::is_zero(b);
    if (F::is_infinite(a) || F::is_infinite(b)) {
        return zero ? invalid_result<Bits>(environment) : ((a ^ b) & sign) | F::infinity;
    }
    if (zero) {
        return (a ^ b) & sign;
    }
    return F::round(shorten(product_of(F::unpack(a), F::unpack(b))), environment);
}

template <class Bits>
Bits Float<Bits>::divide(Bits a, Bits b, Environment& environment) {
    using F = Format<Bits>;
    if (any_nan(environment, a, b)) {
        return canonical_nan;
    }
    if ((F::is_zero(a) && F::is_zero(b)) || (F::is_infinite(a) && F::is_infinite(b))) {
        return invalid_result<Bits>(environment);
    }
    if (F::is_infinite(a) || F::is_zero(b)) {
        environment.flags |= F::is_infinite(a) ? 0 : divide_by_zero;
        return ((a ^ b) & sign) | F::infinity;
    }
    if (F::is_zero(a) || F::is_infinite(b)) {
        return (a ^ b) & sign;
    }
    const Number x = F::unpack(a);
    const Number y = F::unpack(b);
    const Wide dividend = Wide{x.significand} << point;
    const auto quotient = static_cast<std::uint64_t>(dividend / y.significand);
    const bool exact = Wide{quotient} * y.significand == dividend;
    return F::round({x.negative != y.negative, x.exponent - y.exponent, quotient | (exact ? 0 : 1)},
                    environment);
}

template <class Bits>
Bits Float<Bits>::square_root(Bits a, Environment& environment) {
    using F = Format<Bits>;
    if (any_nan(environment, a)) {
        return canonical_nan;
    }
    if (F::is_zero(a) || a == F::infinity) {
        return a;
    }
    if (F::is_negative(a)) {
        return invalid_result<Bits>(environment);
    }
    const Number x = F::unpack(a);
    const Wide square = Wide{x.significand} << (point + (x.exponent & 1));
    // Newton's method, from above. Its estimates fall until they reach the root's integer part.
    std::uint64_t root =
        static_cast<std::uint64_t>(square >> (point + 1)) + (std::uint64_t{1} << (point - 1));
    while (Wide{root} * root > square) {
        root = static_cast<std::uint64_t>((root + (square / root)) / 2);
    }
    const bool exact = Wide{root} * root == square;
    return F::round({false, x.exponent >> 1, root | (exact ? 0 : 1)}, environment);
}

template <class Bits>
Bits Float<Bits>::multiply_add(Bits a, Bits b, Bits c, Environment& environment) {
    using F = Format<Bits>;
    const auto is_special = [](Bits x) { return F::is_zero(x) || F::magnitude(x) >= F::infinity; };
    if (is_special(a) || is_special(b)) {
        // Such a product is exact, so only the sum rounds.
        return add(multiply(a, b, environment), c, environment);
    }
    if (any_nan(environment, c)) {
        return canonical_nan;
    }
    if (F::is_infinite(c)) {
        return c;
    }
    WideNumber result = product_of(F::unpack(a), F::unpack(b));
    if (!F::is_zero(c)) {
        const Number z = F::unpack(c);
        result = sum_of(result, WideNumber{z.negative, z.exponent, Wide{z.significand} << point});
    }
    return result.significand == 0 ? exact_zero<Bits>(environment)
                                   : F::round(shorten(result), environment);
}

template <class Bits>
Bits Float<Bits>::minimum(Bits a, Bits b, Environment& environment) {
    return choose_number(a, b, rank(a) < rank(b), environment);
}

template <class Bits>
Bits Float<Bits>::maximum(Bits a, Bits b, Environment& environment) {
    return choose_number(a, b, rank(a) > rank(b), environment);
}

template <class Bits>
bool Float<Bits>::equal(Bits a, Bits b, Environment& environment) {
    return !any_nan(environment, a, b) && (a == b || Format<Bits>::is_zero(a | b));
}

template <class Bits>
bool Float<Bits>::less(Bits a, Bits b, Environment& environment) {
    if (any_nan(environment, a, b)) {
        environment.flags |= invalid;
        return false;
    }
    return rank(a) < rank(b) && !Format<Bits>::is_zero(a | b);
}

template <class Bits>
bool Float<Bits>::less_or_equal(Bits a, Bits b, Environment& environment) {
    return less(a, b, environment) || equal(a, b, environment);
}

template <class Bits>
unsigned Float<Bits>::classify(Bits a) {
    using F = Format<Bits>;
    if (F::is_nan(a)) {
        return F::is_signalling(a) ? 8 : 9;
    }
    const Bits magnitude = F::magnitude(a);
    const unsigned size = (magnitude > 0 ? 1 : 0) + (magnitude >= F::min_normal ? 1 : 0) +
                          (magnitude == F::infinity ? 1 : 0);
    return F::is_negative(a) ? 3 - size : 4 + size;
}

template <class Bits>
std::uint64_t Float<Bits>::to_integer(Bits a, IntegerType type, Environment& environment) {
    using F = Format<Bits>;
    if (F::is_zero(a)) {
        return 0;
    }
    const bool negative = F::is_negative(a) && !F::is_nan(a);
    const std::uint64_t largest = ~std::uint64_t{0} >> (64 - type.bits + (type.is_signed ? 1 : 0));
    const std::uint64_t most_negative = type.is_signed ? largest + 1 : 0;
    std::uint64_t magnitude = negative ? most_negative : largest;
    std::uint32_t flags = invalid;
    // Infinities and NaNs unpack as numbers that are far too large.
    if (const Number number = F::unpack(a); number.exponent < 64) {
        const Rounded rounded = round_to_integer(number, environment.rounding);
        if (rounded.magnitude <= magnitude) {
            magnitude = rounded.magnitude;
            flags = rounded.exact ? 0 : inexact;
        }
    }
    environment.flags |= flags;
    const std::uint64_t value = negative ? -magnitude : magnitude;
    return type.bits == 32 ? sign_extend_word(value) : value;
}

template <class Bits>
Bits Float<Bits>::from_integer(std::uint64_t value, IntegerType type, Environment& environment) {
    if (type.bits == 32) {
        value = type.is_signed ? sign_extend_word(value) : static_cast<std::uint32_t>(value);
    }
    if (value == 0) {
        return 0;
    }
    const bool negative = type.is_signed && static_cast<std::int64_t>(value) < 0;
    return Format<Bits>::round({negative, point, negative ? -value : value}, environment);
}

std::uint64_t widen(std::uint32_t a, Environment& environment) {
    return convert<std::uint64_t>(a, environment);
}

std::uint32_t narrow(std::uint64_t a, Environment& environment) {
    return convert<std::uint32_t>(a, environment);
}

template struct Float<std::uint32_t>;
template struct Float<std::uint64_t>;

} // namespace upset::sim::softfloat
