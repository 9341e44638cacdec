#include <gmock/gmock.h>

#include <numeric>

#include "comm/grid.hpp"
#include "support/thread_ranks.hpp"

namespace yoke::comm {
namespace {

using testing::ElementsAre;

TEST(Groups, BroadcastFromEveryRootAndSplitLongMessages) {
  for (const int size : {1, 2, 5, 8}) {
    test::on_ranks(size, [](const Group& ranks) {
      for (int root = 0; root < ranks.size(); ++root) {
        std::vector<int> expected(2500 + root);
        std::iota(expected.begin(), expected.end(), root);
        EXPECT_EQ(ranks.share(ranks.rank() == root ? expected : std::vector<int>(), root),
                  expected);
      }
    });
  }
}

TEST(Groups, GatherPartsOfAnyLength) {
  test::on_ranks(3, [](const Group& ranks) {
    EXPECT_THAT(ranks.all_gather(std::string(2 - ranks.rank(), 'x')), ElementsAre("xx", "x", ""));
  });
}

TEST(Groups, AMaximumReachesAllAndKeepsNaN) {
  for (const int size : {2, 3, 7}) {
    test::on_ranks(size, [=](const Group& ranks) {
      for (int holder = 0; holder < size; ++holder) {
        EXPECT_EQ(ranks.max(ranks.rank() == holder ? 99 : ranks.rank()), 99);
        EXPECT_TRUE(std::isnan(ranks.max(ranks.rank() == holder ? std::nan("") : 1)));
      }
      EXPECT_EQ(ranks.min(ranks.rank() + 5), 5);
    });
  }
}

TEST(Grids, MapRanksByRowsOrByColumnsAndLeaveTheRestOut) {
  test::on_ranks(7, [](const Group& ranks) {
    const auto members = [&](const Group& group) {
      std::string digits;
      for (const std::string& digit : group.all_gather(std::to_string(ranks.rank())))
        digits += digit;
      return digits;
    };
    std::string found;
    for (const Layout order : {Layout::row_major, Layout::column_major}) {
      if (const std::optional<Grid> grid = Grid::of(ranks, {2, 3}, order)) {
        found += members(grid->own_row) + ' ';
        found += members(grid->own_column) + ' ';
      }
    }
    const std::array<std::string, 7> expected{"012 03 024 01 ",
                                              "012 14 135 01 ",
                                              "012 25 024 23 ",
                                              "345 03 135 23 ",
                                              "345 14 024 45 ",
                                              "345 25 135 45 ",
                                              ""};
    EXPECT_EQ(found, expected[ranks.rank()]);
  });
}

TEST(BlockCyclic, AgreesWithDealingOutOneIndexAtATime) {
  for (const int size : {1, 3}) {
    for (int index = 0; index < size; ++index) {
      const BlockCyclic axis{4, {index, size}};
      Index held = 0;
      for (Index global = 0; global < 50; ++global) {
        ASSERT_EQ(axis.local(global), held);
        ASSERT_EQ(axis.owns(global), global / 4 % size == index);
        if (!axis.owns(global)) continue;
        ASSERT_EQ(axis.global(held++), global);
      }
    }
  }
}

}  // namespace
}  // namespace yoke::comm
