// The encoding of binary32 and binary64, and the one place where a result is rounded.
#pragma once

#include "sim/exec/softfloat/softfloat.hpp"

#include <bit>
#include <cstdint>

namespace upset::sim::softfloat {

/// The binary point of a significand lies below this bit. That leaves a bit for a carry above, and
/// at least ten bits for rounding below.
inline constexpr int point = 62;

/// The number `significand` * 2^(exponent - point). Bit 0 may stand for all that was shifted out.
struct Number {
    bool negative;
    int exponent;
    std::uint64_t significand;
};

/// Sets bit 0 if any bit is lost, which is all that rounding needs to know of them.
template <class Unsigned>
constexpr Unsigned shift_right_sticky(Unsigned value, int distance) {
    if (distance >= static_cast<int>(sizeof(Unsigned) * 8)) {
        return value != 0 ? 1 : 0;
    }
    const Unsigned kept = value >> distance;
    return kept | ((kept << distance) != value ? 1 : 0);
}

struct Rounded {
    std::uint64_t magnitude;
    bool exact;
};

/// Rounds `magnitude` / 2^distance to an integer. It takes magnitude < 2^63 and 0 < distance < 64.
constexpr Rounded shift_right_rounding(bool negative, std::uint64_t magnitude, int distance,
                                       Rounding rounding) {
    const std::uint64_t half = std::uint64_t{1} << (distance - 1);
    const std::uint64_t lost = (2 * half) - 1;
    std::uint64_t bias = 0;
    switch (rounding) {
    case Rounding::nearest_even: bias = half - 1 + ((magnitude >> distance) & 1); break;
    case Rounding::nearest_away: bias = half; break;
    case Rounding::down: bias = negative ? lost : 0; break;
    case Rounding::up: bias = negative ? 0 : lost; break;
    case Rounding::toward_zero: break;
    }
    return {(magnitude + bias) >> distance, (magnitude & lost) == 0};
}

template <class Bits>
struct Format {
    static constexpr int fraction_bits = sizeof(Bits) == 4 ? 23 : 52;
    static constexpr int max_exponent = sizeof(Bits) == 4 ? 127 : 1023;
    static constexpr int min_exponent = 1 - max_exponent;
    static constexpr Bits sign = Float<Bits>::sign;
    static constexpr Bits min_normal = Bits{1} << fraction_bits;
    static constexpr Bits infinity = sign - min_normal;
    static constexpr Bits quiet = min_normal / 2;

    static constexpr Bits magnitude(Bits a) { return a & ~sign; }
    static constexpr bool is_negative(Bits a) { return (a & sign) != 0; }
    static constexpr bool is_zero(Bits a) { return magnitude(a) == 0; }
    static constexpr bool is_infinite(Bits a) { return magnitude(a) == infinity; }
    static constexpr bool is_nan(Bits a) { return magnitude(a) > infinity; }
    static constexpr bool is_signalling(Bits a) { return is_nan(a) && (a & quiet) == 0; }
    static constexpr Bits with_sign(bool negative, Bits a) { return negative ? a | sign : a; }

    /// Takes a finite number other than zero, and puts its leading bit at `point`.
    static constexpr Number unpack(Bits a) {
        const auto field = static_cast<int>(magnitude(a) >> fraction_bits);
        const std::uint64_t fraction = std::uint64_t{a & (min_normal - 1)}
                                       << (point - fraction_bits);
        if (field != 0) [[likely]] {
            return {is_negative(a), field - max_exponent, fraction | (std::uint64_t{1} << point)};
        }
        const int shift = std::countl_zero(fraction) - 1;
        return {is_negative(a), min_exponent - shift, fraction << shift};
    }

    /// Takes any significand but zero.
    static constexpr Bits round(Number number, Environment& environment) {
        auto [negative, exponent, significand] = number;
        const int shift = std::countl_zero(significand) - 1;
        significand = shift < 0 ? shift_right_sticky(significand, 1) : significand << shift;
        exponent -= shift;

        constexpr int spare_bits = point - fraction_bits;
        const Rounding rounding = environment.rounding;
        Rounded rounded = shift_right_rounding(negative, significand, spare_bits, rounding);
        const int rounded_exponent = exponent + (rounded.magnitude >= 2 * min_normal ? 1 : 0);
        if (rounded_exponent > max_exponent) [[unlikely]] {
            environment.flags |= overflow | inexact;
            const bool saturates = rounding == Rounding::toward_zero ||
                                   rounding == (negative ? Rounding::up : Rounding::down);
            return with_sign(negative, saturates ? infinity - 1 : infinity);
        }
        if (exponent < min_exponent) [[unlikely]] {
            significand = shift_right_sticky(significand, min_exponent - exponent);
            exponent = min_exponent;
            rounded = shift_right_rounding(negative, significand, spare_bits, rounding);
            if (rounded_exponent < min_exponent && !rounded.exact) {
                environment.flags |= underflow;
            }
        }
        environment.flags |= rounded.exact ? 0 : inexact;
        // The leading bit, and a carry out of it, add to the exponent's field.
        const Bits field = static_cast<Bits>(exponent - min_exponent) << fraction_bits;
        return with_sign(negative, field + static_cast<Bits>(rounded.magnitude));
    }
};

} // namespace upset::sim::softfloat
