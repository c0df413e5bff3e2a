// What the host cannot show: ties away from zero, and the choices that RISC-V's manual makes.
#include "sim/exec/softfloat/softfloat.hpp"

#include <gtest/gtest.h>

#include <array>
#include <bit>

namespace upset::sim::softfloat {
namespace {

using Single = Float<std::uint32_t>;
using Double = Float<std::uint64_t>;

constexpr std::uint32_t infinity = 0x7f80'0000;
constexpr std::uint32_t signalling_nan = 0x7f80'0001;
constexpr std::uint32_t quiet_nan = 0xffc1'2345;
constexpr IntegerType int32{32, true};
constexpr IntegerType uint32{32, false};
constexpr IntegerType int64{64, true};
constexpr IntegerType uint64{64, false};

std::uint32_t bits(float value) {
    return std::bit_cast<std::uint32_t>(value);
}

std::uint64_t bits(double value) {
    return std::bit_cast<std::uint64_t>(value);
}

TEST(NearestAway, BreaksTiesAwayFromZero) {
    Environment away{Rounding::nearest_away};
    EXPECT_EQ(Single::add(bits(1.0F), bits(0x1p-24F), away), bits(0x1.000002p0F));
    EXPECT_EQ(Double::add(bits(-1.0), bits(-0x1p-53), away), bits(-0x1.0000000000001p0));
    EXPECT_EQ(Single::multiply(bits(4097.0F), bits(4097.0F), away), bits(16'785'410.0F));
    EXPECT_EQ(Single::multiply_add(bits(4096.0F), bits(4096.0F), bits(1.0F), away),
              bits(16'777'218.0F));
    EXPECT_EQ(Single::from_integer(16'777'217, int32, away), bits(16'777'218.0F));
    EXPECT_EQ(narrow(bits(0x1.000001p0), away), bits(0x1.000002p0F));
    EXPECT_EQ(Double::to_integer(bits(2.5), int32, away), 3);
    EXPECT_EQ(Double::to_integer(bits(-0.5), int64, away), -1);
    EXPECT_EQ(away.flags, inexact);
}

TEST(NearestAway, RoundsDownJustBelowATie) {
    Environment away{Rounding::nearest_away};
    EXPECT_EQ(Single::add(bits(1.0F), bits(0x1.fffffep-25F), away), bits(1.0F));
    EXPECT_EQ(Double::to_integer(bits(0x1.fffffffffffffp-2), int64, away), 0);
}

TEST(NearestAway, TakesHalfOfTheLeastSubnormalUp) {
    Environment away{Rounding::nearest_away};
    EXPECT_EQ(Single::divide(1, bits(2.0F), away), 1);
    EXPECT_EQ(away.flags, underflow | inexact);
}

TEST(NearestAway, OverflowsToInfinity) {
    Environment away{Rounding::nearest_away};
    EXPECT_EQ(Single::add(infinity - 1, bits(0x1p103F), away), infinity);
    EXPECT_EQ(away.flags, overflow | inexact);
}

TEST(Tininess, IsDetectedAfterRounding) {
    // Both become the least normal number, but only the first would with a wider exponent.
    Environment environment;
    EXPECT_EQ(narrow(bits(0x1.ffffffp-127), environment), bits(0x1p-126F));
    EXPECT_EQ(environment.flags, inexact);
    EXPECT_EQ(narrow(bits(0x1.fffffep-127), environment), bits(0x1p-126F));
    EXPECT_EQ(environment.flags, underflow | inexact);
}

TEST(MultiplyAdd, InfinityTimesZeroIsInvalidEvenWithAQuietNan) {
    Environment environment;
    EXPECT_EQ(Single::multiply_add(infinity, 0, quiet_nan, environment), 0x7fc0'0000);
    EXPECT_EQ(environment.flags, invalid);
}

TEST(MinimumAndMaximum, PreferANumberAndOrderTheZeros) {
    Environment environment;
    EXPECT_EQ(Single::minimum(0, Single::sign, environment), Single::sign);
    EXPECT_EQ(Single::maximum(Single::sign, 0, environment), 0);
    EXPECT_EQ(Single::minimum(quiet_nan, infinity, environment), infinity);
    EXPECT_EQ(Single::maximum(quiet_nan, quiet_nan, environment), 0x7fc0'0000);
    EXPECT_EQ(environment.flags, 0);
    EXPECT_EQ(Single::maximum(bits(1.0F), signalling_nan, environment), bits(1.0F));
    EXPECT_EQ(environment.flags, invalid);
}

TEST(ToInteger, SaturatesAndIsThenNotInexact) {
    Environment environment;
    EXPECT_EQ(Single::to_integer(quiet_nan, int32, environment), 0x7fff'ffff);
    EXPECT_EQ(Single::to_integer(quiet_nan, uint32, environment), ~std::uint64_t{0});
    EXPECT_EQ(Double::to_integer(bits(-2147483649.5), int32, environment), 0xffff'ffff'8000'0000);
    EXPECT_EQ(Double::to_integer(bits(-1.5), uint64, environment), 0);
    EXPECT_EQ(environment.flags, invalid);
}

TEST(ToInteger, ANegativeNumberThatRoundsToZeroFitsAnUnsignedType) {
    Environment environment;
    EXPECT_EQ(Double::to_integer(bits(-0.5), uint32, environment), 0);
    EXPECT_EQ(environment.flags, inexact);
}

TEST(Classify, FollowsTheOrderOfTheManual) {
    const std::array<std::uint32_t, 10> values{
        0xff80'0000, 0x8080'0000, 0x807f'ffff, 0x8000'0000,    0,
        1,           0x7f7f'ffff, infinity,    signalling_nan, quiet_nan};
    for (unsigned i = 0; i < values.size(); ++i) {
        EXPECT_EQ(Single::classify(values[i]), i);
    }
}

} // namespace
} // namespace upset::sim::softfloat
