#include "core/units.hpp"

#include <gtest/gtest.h>

#include "yoke/error.hpp"

namespace yoke {
namespace {

TEST(Units, SizesAreReadInBinaryUnlessWrittenAsDecimal) {
  EXPECT_EQ(parse_size("4096"), 4096U);
  EXPECT_EQ(parse_size("512M"), 512U << 20);
  EXPECT_EQ(parse_size("1.5 GiB"), 3U << 29);
  EXPECT_EQ(parse_size("2gb"), 2'000'000'000U);
  EXPECT_EQ(parse_size("1t"), 1ULL << 40);
}

TEST(Units, AnythingElseIsNotASize) {
  for (const char* text : {"", "G", "-1G", "0", "1,5G", "8X", "8GG", "nan", "inf", "1e30"}) {
    EXPECT_THROW(parse_size(text), InputError) << text;
  }
}

TEST(Units, FiguresKeepThreeDigits) {
  EXPECT_EQ(format_bytes(1000), "1000 B");
  EXPECT_EQ(format_bytes(1.5 * gibibyte), "1.50 GiB");
  EXPECT_EQ(format_rate(49.96e12, "FLOP/s"), "50.0 TFLOP/s");
  EXPECT_EQ(format_seconds(2e-9), "under 1 us");
  EXPECT_EQ(format_seconds(0.01234), "12.3 ms");
  EXPECT_EQ(format_seconds(200), "3 min 20 s");
  EXPECT_EQ(format_seconds(7500), "2 h 5 min");
}

}  // namespace
}  // namespace yoke
