#include "dense/cpu/substitution.hpp"

#include <gtest/gtest.h>

#include <limits>

#include "core/simd.hpp"
#include "support/matrices.hpp"

namespace yoke::lu {
namespace {

using test::HostMatrix;

HostMatrix textbook_solution(const HostMatrix& l, HostMatrix b) {
  for (Index i = 0; i < b.rows(); ++i) {
    for (Index k = 0; k < i; ++k) {
      for (Index j = 0; j < b.cols(); ++j) b(i, j) -= l(i, k) * b(k, j);
    }
  }
  return b;
}

/// With small entries below the diagonal, and NaN wherever nothing may be read.
HostMatrix unit_lower(Index n, Layout order) {
  HostMatrix l = HostMatrix::random(n, n, order, 1);
  for (Index i = 0; i < n; ++i) {
    for (Index k = 0; k < n; ++k) {
      l(i, k) = k < i ? l(i, k) / static_cast<double>(n) : std::numeric_limits<double>::quiet_NaN();
    }
  }
  return l;
}

class Substitution : public testing::Test {
  void TearDown() override { usable_targets() = hwy::SupportedTargets(); }
};

TEST_F(Substitution, IsTheTextbooksForWholeAndPartBlocksWithEachInstructionSet) {
  for (const std::int64_t target : {HWY_AVX3, HWY_AVX2, HWY_SSE4, HWY_NEON, HWY_SCALAR}) {
    usable_targets() = hwy::SupportedTargets() & target;
    for (const Index n : std::array<Index, 6>{0, 1, 7, 8, 101, max_rows_to_substitute}) {
      for (const Index cols : {0, 1, 23, 24, 77}) {
        SCOPED_TRACE(testing::Message() << n << " x " << cols << ", target " << target);
        const HostMatrix l =
            unit_lower(n, cols % 2 == 0 ? Layout::row_major : Layout::column_major);
        HostMatrix b = HostMatrix::random(n, cols, Layout::row_major, 2);
        const HostMatrix expected = textbook_solution(l, b);
        substitute_forward(l.ref(), b.ref());
        EXPECT_LE(distance(expected, b), 1e-14);
        EXPECT_TRUE(b.gaps_untouched());
      }
    }
  }
}

}  // namespace
}  // namespace yoke::lu
