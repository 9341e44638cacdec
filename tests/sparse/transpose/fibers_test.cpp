#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <complex>
#include <vector>

#include "entries.hpp"
#include "yoke/error.hpp"
#include "yoke/transpose.hpp"

namespace yoke::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using Complex = std::complex<float>;

/// A 4 x 3 matrix whose rows come as 2, 3 (with no entries), 0 and 2 again.
struct SmallTree {
  Indices shape{4, 3};
  Indices nodes{4, 4};
  Indices row_starts{0, 2, 2, 3, 4};
  Indices rows{2, 3, 0, 2};
  Indices cols{2, 0, 2, 2};
  std::vector<Complex> values{{1, 1}, {2, 1}, {3, 1}, {4, 1}};
  std::vector<int> modes{1, 0};

  Indices new_nodes = Indices(2, -1);
  Indices new_starts = Indices(4, -1);
  Indices new_cols = Indices(3, -1);
  Indices new_rows = Indices(4, -1);
  std::vector<Complex> new_values = std::vector<Complex>(4);

  void transpose() {
    const std::array<IndexArray, 1> starts{row_starts.data()};
    const std::array<IndexArray, 2> indices{rows.data(), cols.data()};
    const std::array<IndexOutput, 1> to_starts{new_starts.data()};
    const std::array<IndexOutput, 2> to_indices{new_cols.data(), new_rows.data()};
    Context context({.device = "cpu"});
    transpose_tensor(context, {shape, nodes, starts, indices}, modes,
                     {new_nodes, to_starts, to_indices}, {values.data(), new_values.data(), true});
  }
};

void expect_refusal(SmallTree tree, const char* message) {
  EXPECT_THAT([&] { tree.transpose(); }, testing::ThrowsMessage<InputError>(HasSubstr(message)));
  for (const Indices& output : {tree.new_nodes, tree.new_starts, tree.new_cols, tree.new_rows}) {
    EXPECT_THAT(output, Each(-1));
  }
}

TEST(TransposeFibers, TakesChildlessUnsortedAndEqualSiblings) {
  SmallTree tree;
  tree.transpose();
  EXPECT_THAT(tree.new_nodes, ElementsAre(2, 4));
  EXPECT_THAT(tree.new_cols, ElementsAre(0, 2, -1));
  EXPECT_THAT(tree.new_starts, ElementsAre(0, 1, 4, -1));
  EXPECT_THAT(tree.new_rows, ElementsAre(2, 0, 2, 2));
  EXPECT_THAT(tree.new_values,
              ElementsAre(Complex(2, -1), Complex(3, -1), Complex(1, -1), Complex(4, -1)));
}

TEST(TransposeFibers, SharesALargeTreeAmongThreads) {
  const Entries a = stably_sorted(random_entries({3, 200, 1LL << 40}, 100'000, 8, 9), {0, 1, 2});
  std::vector<int> modes{0, 1, 2};
  do {
    const Tree expected = tree_of(expected_transpose(a, modes));
    for (const Route route : {Route{2, 0b10110}, Route{5, 0, true}}) {
      EXPECT_TRUE(by_transpose_fibers(a, modes, route) == expected)
          << testing::PrintToString(modes) << " on " << route.threads << " threads";
    }
  } while (std::ranges::next_permutation(modes).found);
}

TEST(TransposeFibers, RefusesAMalformedTreeAndWritesNothing) {
  expect_refusal({.shape = {4, 3, 2}}, "the input of order 3 needs as many");
  expect_refusal({.new_nodes = {-1}}, "the output of order 2 needs as many");
  expect_refusal({.shape = {4, -3}}, "mode 1 cannot have size -3");
  expect_refusal({.nodes = {-1, 4}}, "level 0: there cannot be -1 nodes");
  expect_refusal({.nodes = {4, 3}}, "level 0: the starts end with 4, but the next level has 3");
  expect_refusal({.row_starts = {1, 2, 2, 3, 4}}, "level 0: the starts must begin with 0");
  expect_refusal({.row_starts = {0, 9, 2, 3, 4}}, "starts may not fall");
  expect_refusal({.rows = {2, 4, 0, 2}}, "level 0: entry 1 has 4");
  expect_refusal({.cols = {2, 0, -1, 2}}, "level 1: entry 2 has -1");
  expect_refusal({.cols = {}}, "level 1: the array of indices is null");
  expect_refusal({.values = {}}, "the array of values is null");
  expect_refusal({.modes = {1, 1}}, "1 is repeated");
  expect_refusal({.modes = {0}}, "needs as many modes, not 1");
}

}  // namespace
}  // namespace yoke::test
