#include "common/error.hpp"
#include "common/numbers.hpp"

#include <gtest/gtest.h>

namespace upset {
namespace {

TEST(Numbers, IntegersComeInThreeBases) {
    EXPECT_EQ(parse_integer("1_000", "n"), 1000U);
    EXPECT_EQ(parse_integer(" 0X3e8 ", "n"), 1000U);
    EXPECT_EQ(parse_integer("0b1010", "n"), 10U);
    EXPECT_EQ(parse_integer("010", "n"), 10U);
    EXPECT_EQ(parse_integer("0xffff_ffff_ffff_ffff", "n"), ~std::uint64_t{0});
    for (const char* bad : {"", "-1", "1.5", "1,000", "0x", "_1", "12k", "18446744073709551616"}) {
        EXPECT_THROW(parse_integer(bad, "n"), InputError) << bad;
    }
}

TEST(Numbers, SizesHaveBinaryUnitsOnly) {
    EXPECT_EQ(parse_size("32KiB", "size"), 32768U);
    EXPECT_EQ(parse_size("2 mib", "size"), 2097152U);
    EXPECT_EQ(parse_size("64B", "size"), 64U);
    EXPECT_EQ(parse_size("0x1B", "size"), 27U);
    for (const char* bad : {"32kB", "KiB", "1.5MiB", "17179869184GiB"}) {
        EXPECT_THROW(parse_size(bad, "size"), InputError) << bad;
    }
}

TEST(Numbers, TimesAreExact) {
    EXPECT_EQ(parse_nanoseconds("1.5ms", "time"), 1'500'000U);
    EXPECT_EQ(parse_nanoseconds("18446744073.709551615 s", "time"), ~std::uint64_t{0});
    for (const char* bad : {"10", "0.5ns", "ms", "-1s", "1.2.3s", "18446744074s"}) {
        EXPECT_THROW(parse_nanoseconds(bad, "time"), InputError) << bad;
    }
}

TEST(Numbers, SharesAreFractionsOrPercentages) {
    EXPECT_EQ(parse_share("99%", "share"), 0.99);
    EXPECT_EQ(parse_share("1e-6", "share"), 1e-6);
    for (const char* bad : {"99", "101%", "nan", "inf", "-0.1", "0,5", "%"}) {
        EXPECT_THROW(parse_share(bad, "share"), InputError) << bad;
    }
}

} // namespace
} // namespace upset
