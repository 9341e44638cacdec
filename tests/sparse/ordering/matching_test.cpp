#include "sparse/ordering/matching.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>

#include "core/random.hpp"

namespace yoke::ordering {
namespace {

constexpr int absent = -1'000'000;

/// The exponents of a small random matrix, by columns.
using Exponents = std::vector<std::vector<int>>;

Exponents random_exponents(unsigned seed) {
  SplitMix random(seed);
  const int n = 1 + random.below(7);
  const int range = 1 + random.below(30);
  Exponents table(n, std::vector<int>(n));
  for (std::vector<int>& column : table) {
    for (int& exponent : column)
      exponent = random.below(2) == 0 ? absent : random.below(range) - 10;
  }
  return table;
}

Magnitudes compressed(const Exponents& table) {
  Magnitudes matrix{{.rows = static_cast<Vertex>(table.size())}};
  for (const std::vector<int>& column : table) {
    for (Vertex row = 0; row < matrix.pattern.rows; ++row) {
      if (column[row] == absent) continue;
      matrix.pattern.indices.push_back(row);
      matrix.exponents.push_back(column[row]);
    }
    matrix.pattern.starts.push_back(std::ssize(matrix.exponents));
  }
  return matrix;
}

int sum_along(const Exponents& table, const Permutation& row_of) {
  int sum = 0;
  for (std::size_t col = 0; col < table.size(); ++col) sum += table[col][row_of[col]];
  return sum;
}

TEST(Matching, IsAsGoodAsTheBestOfAllPermutations) {
  for (unsigned seed = 0; seed < 1500; ++seed) {
    SCOPED_TRACE(seed);
    const Exponents table = random_exponents(seed);
    const Matching found = match_maximum_product(compressed(table));
    Permutation rows(table.size());
    std::iota(rows.begin(), rows.end(), 0);
    ASSERT_TRUE(std::ranges::is_permutation(rows, found.row_of));
    int best = sum_along(table, rows);
    while (std::ranges::next_permutation(rows).found) best = std::max(best, sum_along(table, rows));

    ASSERT_EQ(std::ssize(found.unmatched_rows), (best + absent / 2) / absent);
    if (!found.unmatched_rows.empty()) continue;
    ASSERT_EQ(sum_along(table, found.row_of), best);
    for (std::size_t k = 0; k < table.size() * table.size(); ++k) {
      const std::size_t row = k % table.size();
      const std::size_t col = k / table.size();
      const Index scaled = table[col][row] + found.row_exponents[row] + found.col_exponents[col];
      ASSERT_TRUE(static_cast<Vertex>(row) == found.row_of[col] ? scaled == 0 : scaled <= 0);
    }
  }
}

TEST(Matching, AnOddCycleLeavesItsGreatestDiagonalEntrySingle) {
  const std::vector<double> diagonal{0, 9, 0, 0, 0, 1};
  EXPECT_THAT(pair_along_cycles({1, 2, 0, 4, 3, 5}, diagonal),
              testing::ElementsAre(2, -1, 0, 4, 3, -1));
  EXPECT_THAT(pair_along_cycles({0, 1, 2, 3, 4, 5}, diagonal), testing::IsEmpty());
}

}  // namespace
}  // namespace yoke::ordering
