// Each instruction set's kernels for small blocks, against plain sums. The entries are small whole
// numbers, so every order of summation gives the same result.

#include "sparse/numeric/cpu/simd_kernels.hpp"

#include <gtest/gtest.h>

#include <numeric>

#include "core/norms.hpp"
#include "core/random.hpp"

namespace yoke::sparse::dense {
namespace {

/// With a gap under each column, which no kernel may change.
template <class T>
struct WholeNumbers {
  WholeNumbers(Index height, Index width, SplitMix& random)
      : rows(height), cols(width), entries((rows + 2) * cols + 1) {
    for (T& entry : entries) entry = static_cast<T>(random.below(9) - 4);
  }

  MatrixView<T> view() { return {entries.data(), rows, cols, rows + 2}; }
  T& operator()(Index i, Index j = 0) { return view()(i, j); }

  Index rows;
  Index cols;
  std::vector<T> entries;
};

template <class T>
class SmallBlocks : public testing::Test {
 protected:
  /// Calls `check(kernels, rows, cols)` for shapes on each side of every vector's and tile's edge.
  template <class Check>
  void for_each_shape(Check check) {
    if (all_simd_kernels<T>().empty()) GTEST_SKIP() << "this CPU has no masked loads";
    for (const SimdKernels<T>* kernels : all_simd_kernels<T>()) {
      for (Index rows = 1; rows <= 50 && !HasFailure(); ++rows) {
        for (const Index cols : {1, 2, 3, 4, 5, 8, 9, 16, 17, 32}) {
          SCOPED_TRACE(testing::Message() << rows << " x " << cols);
          check(*kernels, rows, cols);
        }
      }
    }
  }

  WholeNumbers<T> block(Index rows, Index cols = 1) { return {rows, cols, random}; }

  SplitMix random{1};
};
using RealScalars = testing::Types<double, float>;
TYPED_TEST_SUITE(SmallBlocks, RealScalars, );

TYPED_TEST(SmallBlocks, MultiplyAndScatter) {
  using T = TypeParam;
  this->for_each_shape([&](const SimdKernels<T>& kernels, Index rows, Index cols) {
    const Index depth = 1 + rows % 5;
    auto a = this->block(rows, depth);
    auto b = this->block(cols, depth);
    auto signs = this->block(depth);
    auto c = this->block(rows, cols);
    auto target = this->block(2 * rows, cols + 1);
    auto expected_c = c;
    auto expected_target = target;
    std::vector<int> numbers(rows + cols + 8);
    std::iota(numbers.begin(), numbers.end(), 0);
    std::vector<int> positions = numbers;
    for (int& position : positions) position += position > 30 ? position : 0;
    const T beta = static_cast<T>(rows % 2);
    for (Index k = 0; k < rows * cols; ++k) {
      const auto [j, i] = std::div(k, rows);
      T sum = 0;
      for (Index l = 0; l < depth; ++l) sum += a(i, l) * (signs(l) < 0 ? -b(j, l) : b(j, l));
      expected_c(i, j) = beta * c(i, j) + 2 * sum;
      expected_target(positions[i], j + 1) -= sum;
    }
    const SignedProduct<T> product{a.view(), b.view(), &signs(0), false};
    kernels.multiply(2, product, beta, c.view());
    kernels.subtract_scattered(product,
                               {target.view(), positions.data(), numbers.data(), &numbers[8], 7});
    EXPECT_EQ(c.entries, expected_c.entries);
    EXPECT_EQ(target.entries, expected_target.entries);
  });
}

TYPED_TEST(SmallBlocks, SubstituteThroughAStrip) {
  using T = TypeParam;
  this->for_each_shape([&](const SimdKernels<T>& kernels, Index below, Index width) {
    auto panel = this->block(width + below - 1, width);
    auto y = this->block(panel.rows);
    auto forward = y;
    auto backward = y;
    for (Index i = 0; i < panel.rows; ++i) {
      forward(i) = 0;
      for (Index j = 0; j < width; ++j) forward(i) += panel(i, j) * (i < width ? y(j) : forward(j));
    }
    std::fill_n(&backward(0), width, 0);
    for (Index i = 0; i < width; ++i) {
      T rest = y(i);
      for (Index k = width; k < panel.rows; ++k) rest -= panel(k, i) * y(k);
      for (Index j = 0; j < width; ++j) backward(j) += panel(i, j) * rest;
    }
    auto found = y;
    kernels.forward(panel.view(), &found(0), &found(width));
    EXPECT_EQ(found.entries, forward.entries);
    kernels.backward(panel.view(), &y(0), &y(width));
    EXPECT_EQ(y.entries, backward.entries);
  });
}

/// W D Z' = I for LU, and W D W' = S for a symmetric D, here with a zero diagonal at even orders.
TYPED_TEST(SmallBlocks, InvertASquare) {
  using T = TypeParam;
  this->for_each_shape([&](const SimdKernels<T>& kernels, Index n, Index variant) {
    if (n > 32 || variant > 2) return;
    const bool is_lu = variant == 1;
    auto d = this->block(n, n);
    auto sides = this->block(n, 2 * n);
    for (Index i = 0; i < n; ++i) d(i, n - 1 - i) = d(n - 1 - i, i) = 100;
    for (Index i = 0; i < n; ++i) {
      if (n % 2 == 0) d(i, i) = 0;
      for (Index j = 0; j <= i; ++j) {
        if (!is_lu) d(j, i) = d(i, j);
        sides(i, j) = d(i, j);
        sides(i, n + j) = d(j, i);
      }
    }
    std::vector<T> pivots(2 * n);
    const Index z = is_lu ? n : 0;
    kernels.invert_square({&sides(0), z * (n + 2), n + 2, static_cast<int>(n),
                           is_lu ? Elimination::lu : Elimination::hermitian, pivots.data(),
                           &pivots[n]});
    double worst = 0;
    for (Index k = 0; k < n * n; ++k) {
      const auto [j, i] = std::div(k, n);
      double error = i == j ? -std::copysign(1.0, pivots[i]) : 0;
      for (Index l = 0; l < n * n; ++l)
        error += double{sides(i, l % n)} * d(l % n, l / n) * sides(j, z + l / n);
      raise_to(worst, std::abs(error));
    }
    EXPECT_LT(worst, 64 * std::numeric_limits<T>::epsilon());
  });
}

}  // namespace
}  // namespace yoke::sparse::dense
