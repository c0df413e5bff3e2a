// Compares results and flags with the host's, in the four rounding modes that it has.
#include "sim/exec/softfloat/softfloat.hpp"
#include "support/float_values.hpp"

#include <gtest/gtest.h>

#include <bit>
#include <cfenv>
#include <cmath>
#include <limits>
#include <utility>

namespace upset::sim::softfloat {
namespace {

constexpr int cases_per_mode = 50'000;

#ifdef __x86_64__
constexpr std::uint32_t compared_flags = ~0U;
#else
// IEEE 754 lets other hosts detect tininess before rounding.
constexpr std::uint32_t compared_flags = ~underflow;
#endif

template <class Integer>
constexpr IntegerType type_of{sizeof(Integer) * 8, std::is_signed_v<Integer>};

std::uint32_t host_flags() {
    const int raised = std::fetestexcept(FE_ALL_EXCEPT);
    const auto flag = [&](int host, std::uint32_t ours) { return (raised & host) != 0 ? ours : 0; };
    return flag(FE_INEXACT, inexact) | flag(FE_UNDERFLOW, underflow) | flag(FE_OVERFLOW, overflow) |
           flag(FE_DIVBYZERO, divide_by_zero) | flag(FE_INVALID, invalid);
}

template <class Value>
std::uint64_t canonical_bits(Value value) {
    if constexpr (std::is_floating_point_v<Value>) {
        using Bits = std::conditional_t<sizeof(Value) == 4, std::uint32_t, std::uint64_t>;
        return std::isnan(value) ? Float<Bits>::canonical_nan : std::bit_cast<Bits>(value);
    } else {
        return value;
    }
}

template <class Real>
class HostFpu : public testing::Test {
protected:
    using Bits = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;
    using Soft = Float<Bits>;

    void TearDown() override { std::fesetround(FE_TONEAREST); }

    /// Calls `ours(a, b, c, environment)` on bit patterns, and `host(a, b, c)` on numbers.
    void compare(auto ours, auto host) {
        for (const auto& [rounding, mode] : {std::pair{Rounding::nearest_even, FE_TONEAREST},
                                             {Rounding::toward_zero, FE_TOWARDZERO},
                                             {Rounding::down, FE_DOWNWARD},
                                             {Rounding::up, FE_UPWARD}}) {
            std::fesetround(mode);
            for (int i = 0; i < cases_per_mode && !HasFailure(); ++i) {
                const auto [a, b, c] = operands();
                // Volatile keeps the arithmetic between the two looks at the flags.
                const volatile auto x = std::bit_cast<Real>(a);
                const volatile auto y = std::bit_cast<Real>(b);
                const volatile auto z = std::bit_cast<Real>(c);
                std::feclearexcept(FE_ALL_EXCEPT);
                const volatile auto expected = host(x, y, z);
                const std::uint32_t flags = host_flags();

                Environment environment{rounding};
                const std::uint64_t result = ours(a, b, c, environment);
                EXPECT_EQ(std::pair(result, environment.flags & compared_flags),
                          std::pair(canonical_bits(expected), flags & compared_flags))
                    << std::hex << a << ' ' << b << ' ' << c << " mode " << mode;
            }
        }
    }

    template <class Integer>
    void compare_integer_conversions() {
        using Limits = std::numeric_limits<Integer>;
        const auto extend = [](Integer value) {
            return static_cast<std::uint64_t>(static_cast<std::make_signed_t<Integer>>(value));
        };
        compare(
            [](Bits a, Bits, Bits, auto& e) { return Soft::to_integer(a, type_of<Integer>, e); },
            [&](Real a, Real, Real) {
                const volatile Real whole = std::rint(a);
                if (whole >= static_cast<Real>(Limits::min()) &&
                    whole < std::ldexp(Real{1}, Limits::digits)) {
                    return extend(static_cast<Integer>(whole));
                }
                std::feclearexcept(FE_ALL_EXCEPT);
                std::feraiseexcept(FE_INVALID);
                return extend(whole < 0 ? Limits::min() : Limits::max());
            });

        const auto integer = [](Bits a, Bits b) { return std::rotl(std::uint64_t{a}, b % 64); };
        compare([&](Bits a, Bits b, Bits,
                    auto& e) { return Soft::from_integer(integer(a, b), type_of<Integer>, e); },
                [&](Real a, Real b, Real) {
                    return static_cast<Real>(static_cast<Integer>(
                        integer(std::bit_cast<Bits>(a), std::bit_cast<Bits>(b))));
                });
    }

private:
    /// Some are made to cancel in a + b or in a * b + c.
    std::array<Bits, 3> operands() {
        std::array<Bits, 3> drawn{};
        for (Bits& operand : drawn) {
            operand = test::awkward_float<Bits>(random_);
        }
        auto& [a, b, c] = drawn;
        const auto nearby = static_cast<Bits>((random_() % 5) - 2);
        if (random_() % 8 == 0) {
            b = (a ^ Soft::sign) + nearby;
        }
        if (random_() % 4 == 0) {
            c = std::bit_cast<Bits>(-std::bit_cast<Real>(a) * std::bit_cast<Real>(b)) + nearby;
        }
        return drawn;
    }

    std::mt19937_64 random_{1};
};

using Reals = testing::Types<float, double>;
TYPED_TEST_SUITE(HostFpu, Reals);

TYPED_TEST(HostFpu, AddsAlike) {
    this->compare([](auto a, auto b, auto, auto& e) { return TestFixture::Soft::add(a, b, e); },
                  [](auto a, auto b, auto) { return a + b; });
}

TYPED_TEST(HostFpu, MultipliesAlike) {
    this->compare(
        [](auto a, auto b, auto, auto& e) { return TestFixture::Soft::multiply(a, b, e); },
        [](auto a, auto b, auto) { return a * b; });
}

TYPED_TEST(HostFpu, DividesAlike) {
    this->compare([](auto a, auto b, auto, auto& e) { return TestFixture::Soft::divide(a, b, e); },
                  [](auto a, auto b, auto) { return a / b; });
}

TYPED_TEST(HostFpu, TakesRootsAlike) {
    this->compare([](auto a, auto, auto, auto& e) { return TestFixture::Soft::square_root(a, e); },
                  [](auto a, auto, auto) { return std::sqrt(a); });
}

TYPED_TEST(HostFpu, FusesAlike) {
    this->compare(
        [](auto a, auto b, auto c, auto& e) { return TestFixture::Soft::multiply_add(a, b, c, e); },
        [](auto a, auto b, auto c) {
            // With a quiet NaN to add, IEEE 754 leaves this flag open, and RISC-V requires it.
            if ((std::isinf(a) && b == 0) || (a == 0 && std::isinf(b))) {
                std::feraiseexcept(FE_INVALID);
            }
            return std::fma(a, b, c);
        });
}

TYPED_TEST(HostFpu, ComparesAlike) {
    using Ours = typename TestFixture::Soft;
    this->compare([](auto a, auto b, auto, auto& e) { return Ours::equal(a, b, e); },
                  [](auto a, auto b, auto) { return a == b; });
    this->compare([](auto a, auto b, auto, auto& e) { return Ours::less(a, b, e); },
                  [](auto a, auto b, auto) { return a < b; });
    this->compare([](auto a, auto b, auto, auto& e) { return Ours::less_or_equal(a, b, e); },
                  [](auto a, auto b, auto) { return a <= b; });
}

TYPED_TEST(HostFpu, ChoosesAlike) {
    using Ours = typename TestFixture::Soft;
    this->compare([](auto a, auto b, auto, auto& e) { return Ours::minimum(a, b, e); },
                  [](TypeParam a, TypeParam b, auto) -> TypeParam {
                      if constexpr (sizeof(a) == 4) {
                          return fminimum_numf(a, b);
                      } else {
                          return fminimum_num(a, b);
                      }
                  });
    this->compare([](auto a, auto b, auto, auto& e) { return Ours::maximum(a, b, e); },
                  [](TypeParam a, TypeParam b, auto) -> TypeParam {
                      if constexpr (sizeof(a) == 4) {
                          return fmaximum_numf(a, b);
                      } else {
                          return fmaximum_num(a, b);
                      }
                  });
}

TYPED_TEST(HostFpu, ChangesWidthAlike) {
    if constexpr (sizeof(TypeParam) == 4) {
        this->compare([](auto a, auto, auto, auto& e) { return widen(a, e); },
                      [](auto a, auto, auto) { return static_cast<double>(a); });
    } else {
        this->compare([](auto a, auto, auto, auto& e) { return narrow(a, e); },
                      [](auto a, auto, auto) { return static_cast<float>(a); });
    }
}

TYPED_TEST(HostFpu, ConvertsIntegersAlike) {
    this->template compare_integer_conversions<std::int32_t>();
    this->template compare_integer_conversions<std::uint32_t>();
    this->template compare_integer_conversions<std::int64_t>();
    this->template compare_integer_conversions<std::uint64_t>();
}

} // namespace
} // namespace upset::sim::softfloat
