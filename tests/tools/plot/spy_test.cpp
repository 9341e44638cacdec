#include "plot/spy.hpp"

#include <gmock/gmock.h>

namespace yoke::plot {
namespace {

using testing::HasSubstr;

TEST(Spy, BlocksCountAsTheirEntriesDo) {
  constexpr Index n = 1003;
  DensityGrid blocks(n, n);
  blocks.add_lower_triangle({10, 95});
  blocks.add_block({500, n}, {7, 20});
  DensityGrid entries(n, n);
  for (Index row = 0; row < n; ++row) {
    for (Index col = 0; col <= row; ++col) {
      if ((col >= 10 && row < 95) || (row >= 500 && col >= 7 && col < 20)) entries.add(row, col);
    }
  }
  ASSERT_EQ(blocks.cell_size(), 6);
  for (Index i = 0; i <= n / 6; ++i) {
    for (Index j = 0; j <= i; ++j) ASSERT_EQ(blocks.density(i, j), entries.density(i, j));
  }
  EXPECT_EQ(blocks.density(n / 6, 2), 1);  // a cell that the matrix's edge cuts
}

TEST(Spy, DrawsRowsDownward) {
  DensityGrid grid(3, 3);
  grid.add_block({2, 3}, {0, 2});
  EXPECT_THAT(spy_svg(grid, "", DensityGrid(0, 0), ""), HasSubstr("d='M0 2H2v1H0z'"));
}

TEST(Spy, AHugeFactorMakesASmallFile) {
  constexpr Index n = 3'000'000'000;
  DensityGrid factor(n, n);
  factor.add_lower_triangle({0, n});
  EXPECT_EQ(factor.density(199, 0), 1);
  EXPECT_LT(spy_svg(factor, "A", factor, "L").size(), 20'000);
}

TEST(Spy, TitlesStayText) {
  const DensityGrid grid(1, 1);
  EXPECT_THAT(spy_svg(grid, "<b>&\1\xff", grid, ""),
              HasSubstr(">&#60;b&#62;&#38;\\x01\\xff</text>"));
}

}  // namespace
}  // namespace yoke::plot
