#include "sparse/transpose/transpose.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <random>

#include "sparse/matrix/triplets.hpp"

namespace yoke::transpose {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

Triplets random_triplets(Index rows, Index cols, Index entries, bool is_complex) {
  std::mt19937_64 random(rows + cols);
  std::normal_distribution<double> normal;
  Triplets triplets{.rows = rows, .cols = cols, .is_complex = is_complex};
  for (Index k = 0; k < entries; ++k) {
    const auto row = static_cast<Index>(random() % rows);
    const auto col = static_cast<Index>(random() % cols);
    triplets.add(row, col, {normal(random), normal(random)});
  }
  return triplets;
}

SparseMatrix compress_by_map(const Triplets& triplets) {
  std::map<std::pair<Index, Index>, std::complex<double>> sums;
  for (Index k = 0; k < triplets.entries(); ++k) {
    sums[{triplets.col_indices[k], triplets.row_indices[k]}] +=
        value_at(triplets.values, triplets.is_complex, k);
  }
  SparseMatrix a{triplets.rows, triplets.cols, triplets.is_complex,
                 std::vector<Index>(triplets.cols + 1)};
  for (const auto& [position, sum] : sums) {
    ++a.starts[position.first + 1];
    a.indices.push_back(position.second);
    a.values.push_back(sum.real());
    if (a.is_complex) a.values.push_back(sum.imag());
  }
  std::partial_sum(a.starts.begin(), a.starts.end(), a.starts.begin());
  return a;
}

template <class Int>
void expect_stable_transposition() {
  const std::vector<Int> starts = {0, 3, 3, 5};
  const std::vector<Int> indices = {2, 0, 2, 3, 0};
  const auto result = transpose_pattern<Int>(5, starts, indices, Sources::keep);
  EXPECT_THAT(result.starts, ElementsAre(0, 2, 2, 4, 5, 5));
  EXPECT_THAT(result.indices, ElementsAre(0, 2, 0, 0, 2));
  EXPECT_THAT(result.sources, ElementsAre(1, 4, 0, 2, 3));
  EXPECT_THAT(transpose_pattern<Int>(5, starts, indices).sources, IsEmpty());
}

TEST(Transpose, SortsStablyWithEitherIndexType) {
  expect_stable_transposition<std::int32_t>();
  expect_stable_transposition<std::int64_t>();
}

TEST(Transpose, TakesEmptyMatrices) {
  EXPECT_EQ(transposed({}), SparseMatrix());
  EXPECT_EQ(compress({}), SparseMatrix());
  EXPECT_THAT(transposed({.rows = 2}).starts, ElementsAre(0, 0, 0));
  EXPECT_THAT(compress({.cols = 2}).starts, ElementsAre(0, 0, 0));
}

TEST(Transpose, MatchesSwappedTripletsOnAnyThreads) {
  for (const bool is_complex : {false, true}) {
    Triplets triplets = random_triplets(901, 703, 150'000, is_complex);
    const SparseMatrix a = compress_by_map(triplets);
    std::swap(triplets.rows, triplets.cols);
    std::swap(triplets.row_indices, triplets.col_indices);
    const SparseMatrix expected = compress_by_map(triplets);
    for (const int threads : {1, 3}) EXPECT_TRUE(transposed(a, threads) == expected);
  }
}

TEST(Compress, SumsDuplicatesInTheOrderGivenOnAnyThreads) {
  for (const bool is_complex : {false, true}) {
    const Triplets triplets = random_triplets(97, 301, 100'000, is_complex);
    const SparseMatrix expected = compress_by_map(triplets);
    for (const int threads : {1, 3}) EXPECT_TRUE(compress(triplets, threads) == expected);
  }
}

TEST(Compress, TellsSortedColumnsFromNearlySortedOnes) {
  Triplets triplets = random_triplets(50, 200'000, 100'000, false);
  std::ranges::sort(triplets.col_indices);
  EXPECT_TRUE(compress(triplets, 2) == compress_by_map(triplets));

  // The only step down is where one thread's share ends and the other's begins.
  std::ranges::rotate(triplets.col_indices, triplets.col_indices.begin() + 50'000);
  EXPECT_TRUE(compress(triplets, 2) == compress_by_map(triplets));
}

TEST(Compress, KeepsZeros) {
  const SparseMatrix a = compress({2, 1, false, {1, 0, 1}, {0, 0, 0}, {2, 0, -2}});
  EXPECT_THAT(a.indices, ElementsAre(0, 1));
  EXPECT_THAT(a.values, ElementsAre(0, 0));
}

}  // namespace
}  // namespace yoke::transpose
