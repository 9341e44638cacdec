#include <gtest/gtest.h>

#include "hpl/dat.hpp"
#include "tools/hpl/dat_text.hpp"

namespace yoke::hpl {
namespace {

TEST(Runs, TheDefaultsGiveOne) {
  EXPECT_EQ(run_count(Dat{}), 1);
  EXPECT_EQ(run_at(Dat{}, 0), (hpl::Run{1000, 256, 1, 1, "WR11C2R4"}));
}

TEST(Runs, ComeInNetlibsOrder) {
  const Dat dat = parse_dat(test::sample_dat().str(), "HPL.dat");
  EXPECT_EQ(run_count(dat), 768);
  const std::vector<std::pair<int, hpl::Run>> expected = {
      {0, {100, 32, 1, 4, "WC04R3L8"}},     {1, {100, 32, 1, 4, "WC04R10L8"}},  // NDIV
      {2, {100, 32, 1, 4, "WC04R3L32"}},                                        // NBMIN
      {4, {100, 32, 1, 4, "WC04R3C8"}},                                         // PFACT
      {8, {100, 32, 1, 4, "WC04L3L8"}},                                         // RFACT
      {16, {100, 32, 1, 4, "WC05R3L8"}},                                        // BCAST
      {32, {100, 32, 1, 4, "WC24R3L8"}},                                        // DEPTH
      {64, {100, 64, 1, 4, "WC04R3L8"}},                                        // NB
      {128, {200, 32, 1, 4, "WC04R3L8"}},                                       // N
      {384, {100, 32, 2, 3, "WC04R3L8"}},                                       // grid
      {767, {300, 64, 2, 3, "WC25L10C32"}},
  };
  for (const auto& [index, run] : expected) EXPECT_EQ(run_at(dat, index), run) << "run " << index;
}

TEST(Runs, AreCountedAndIndexedPast32Bits) {
  Dat dat;
  const auto fill = [](auto&... lists) { (lists.resize(20, lists.front()), ...); };
  fill(dat.grids, dat.sizes, dat.block_sizes, dat.lookahead_depths, dat.broadcasts,
       dat.recursive_variants, dat.leaf_variants, dat.leaf_widths, dat.panel_splits);
  dat.grids.back() = {5, 7};
  EXPECT_EQ(run_count(dat), 512'000'000'000);
  EXPECT_EQ(run_at(dat, run_count(dat) - 1), (hpl::Run{1000, 256, 5, 7, "WR11C2R4"}));
}

}  // namespace
}  // namespace yoke::hpl
