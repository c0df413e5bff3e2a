// Random floating-point bit patterns that crowd around the cases where arithmetic goes wrong.
#pragma once

#include <array>
#include <cstdint>
#include <random>

namespace upset::test {

/// `Bits` is std::uint32_t for binary32, or std::uint64_t for binary64.
template <class Bits>
Bits awkward_float(std::mt19937_64& random) {
    constexpr int fraction_bits = sizeof(Bits) == 4 ? 23 : 52;
    constexpr Bits one = sizeof(Bits) == 4 ? 127 : 1023;
    constexpr Bits top = (2 * one) + 1;
    constexpr Bits all = (Bits{1} << fraction_bits) - 1;
    const auto below = [&](Bits bound) { return static_cast<Bits>(random() % bound); };

    // Among them: the limits of the integer types and of binary32, and roots of the extremes.
    const std::array<Bits, 14> exponents{
        0,
        top,
        below(top),
        below(3),
        below(fraction_bits + 3),
        top - below(4),
        one - 2 + below(5),
        one - 2 + below(5),
        one - 66 + below(133),
        one + 30 + below(3),
        one + 62 + below(3),
        (below(2) * one) + (one / 2) - 1 + below(4),
        one + 126 + below(3),
        sizeof(Bits) == 4 ? one : one - 152 + below(28),
    };
    const Bits run = (all >> below(fraction_bits)) ^ (all >> below(fraction_bits + 1));
    const std::array<Bits, 9> fractions{
        0,
        all,
        below(4),
        all - below(4),
        run,
        all ^ run,
        Bits{1} << below(fraction_bits),
        below(all) & ~(all >> below(fraction_bits)),
        below(all),
    };
    const Bits sign = below(2) << ((sizeof(Bits) * 8) - 1);
    const Bits exponent = exponents[below(exponents.size())] << fraction_bits;
    return sign | exponent | fractions[below(fractions.size())];
}

} // namespace upset::test
