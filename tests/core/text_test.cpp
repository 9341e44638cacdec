#include "core/text.hpp"

#include <gtest/gtest.h>

namespace yoke {
namespace {

TEST(Quote, LeavesPlainTextAsItIs) {
  EXPECT_EQ(quote("1e3 {}"), "'1e3 {}'");
}

TEST(Quote, EscapesControlCodesAndOtherBytes) {
  EXPECT_EQ(quote("\x1b[2J\n\x7f\xff"), R"('\x1b[2J\x0a\x7f\xff')");
}

TEST(Quote, CutsLongTextShort) {
  EXPECT_EQ(quote(std::string(1000, 'x')), "'" + std::string(24, 'x') + "...'");
}

}  // namespace
}  // namespace yoke
