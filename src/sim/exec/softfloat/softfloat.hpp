// IEEE 754 arithmetic on bit patterns, using integers only, so that it is the same on any host.
//
// Tininess is detected after rounding, and every NaN result is the canonical quiet NaN.
#pragma once

#include <cstdint>

namespace upset::sim::softfloat {

enum class Rounding : std::uint8_t { nearest_even, toward_zero, down, up, nearest_away };

inline constexpr std::uint32_t inexact = 1;
inline constexpr std::uint32_t underflow = 2;
inline constexpr std::uint32_t overflow = 4;
inline constexpr std::uint32_t divide_by_zero = 8;
inline constexpr std::uint32_t invalid = 16;

struct Environment {
    Rounding rounding = Rounding::nearest_even;
    std::uint32_t flags = 0; ///< operations only ever set flags
};

struct IntegerType {
    unsigned bits; ///< 32 or 64
    bool is_signed;
};

/// `Bits` is std::uint32_t for binary32, or std::uint64_t for binary64.
template <class Bits>
struct Float {
    static constexpr Bits sign = Bits{1} << (sizeof(Bits) * 8 - 1);
    static constexpr auto canonical_nan =
        static_cast<Bits>(sizeof(Bits) == 4 ? 0x7fc0'0000 : 0x7ff8'0000'0000'0000);

    static Bits add(Bits a, Bits b, Environment& environment);
    static Bits multiply(Bits a, Bits b, Environment& environment);
    static Bits divide(Bits a, Bits b, Environment& environment);
    static Bits square_root(Bits a, Environment& environment);
    /// a * b + c, rounded once. Infinity times zero is invalid even if c is a quiet NaN.
    static Bits multiply_add(Bits a, Bits b, Bits c, Environment& environment);

    /// IEEE 754-2019's minimumNumber and maximumNumber.
    static Bits minimum(Bits a, Bits b, Environment& environment);
    static Bits maximum(Bits a, Bits b, Environment& environment);
    /// `equal` is a quiet comparison; the other two signal on any NaN.
    static bool equal(Bits a, Bits b, Environment& environment);
    static bool less(Bits a, Bits b, Environment& environment);
    static bool less_or_equal(Bits a, Bits b, Environment& environment);
    /// 0 to 9: -infinity, -normal, -subnormal, -0, +0, +subnormal, +normal, +infinity,
    /// signalling NaN, quiet NaN.
    static unsigned classify(Bits a);

    /// Saturates, and takes NaN for the largest value. A 32-bit result is sign-extended.
    static std::uint64_t to_integer(Bits a, IntegerType type, Environment& environment);
    /// Of a 32-bit type, only the low half of `value` counts.
    static Bits from_integer(std::uint64_t value, IntegerType type, Environment& environment);
};

std::uint64_t widen(std::uint32_t a, Environment& environment);
std::uint32_t narrow(std::uint64_t a, Environment& environment);

} // namespace upset::sim::softfloat
