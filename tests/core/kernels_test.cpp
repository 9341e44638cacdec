// The dense kernels against plain loops. Entries are small integers where that makes sums exact.

#include <gtest/gtest.h>

#include <algorithm>
#include <limits>
#include <numeric>
#include <tuple>
#include <vector>

#include "core/random.hpp"
#include "core/triangular.hpp"
#include "core/vector_kernels.hpp"
#include "support/instruction_sets.hpp"

namespace yoke::blas {
namespace {

/// A matrix with gaps between its lines, and nothing after the last.
template <class T>
struct Padded {
  Padded(Index rows, Index cols, bool by_rows, SplitMix& random, Real<T> unit = 1)
      : shape{nullptr, rows, cols, (by_rows ? cols : rows) + 3,
              by_rows ? Layout::row_major : Layout::column_major},
        entries(std::max<Index>(shape.lines() * shape.stride - 3, 0)) {
    const auto draw = [&] { return unit * static_cast<Real<T>>(random.below(9) - 4); };
    for (T& entry : entries) {
      entry = draw();
      if constexpr (is_complex_v<T>) entry.imag(draw());
    }
  }

  MatrixView<T> view() {
    return {entries.data(), shape.rows, shape.cols, shape.stride, shape.layout};
  }

  MatrixView<T> shape;
  std::vector<T> entries;
};

template <class T>
T term_of(const Product<T>& p, Index i, Index j) {
  T sum = 0;
  for (Index k = 0; k < p.a.cols; ++k) {
    const T term = (p.conjugates_a ? conjugate(p.a(i, k)) : p.a(i, k)) *
                   (p.conjugates_b ? conjugate(p.b(k, j)) : p.b(k, j));
    sum += p.signs != nullptr && p.signs[k] < 0 ? -term : term;
  }
  return sum;
}

/// Increasing, in runs of all lengths.
std::vector<int> random_places(Index count, SplitMix& random) {
  std::vector<int> places;
  const int mean_run = 1 + random.below(30);
  for (int next = 0; std::ssize(places) < count; ++next)
    places.push_back(next += random.below(mean_run) == 0 ? 1 : 0);
  return places;
}

template <class T>
class DenseKernels : public testing::Test {
 protected:
  bool toss() { return random_.below(2) == 0; }

  void check_random_product(Index m, Index n, Index depth) {
    const bool scatters = toss();
    const Index spread = scatters ? 2 : 1;
    Padded<T> a(m, depth, toss(), random_);
    Padded<T> b(depth, n, toss(), random_);
    Padded<T> c(spread * m, spread * n, toss(), random_);
    std::vector<Real<T>> signs(depth);
    for (Real<T>& sign : signs) sign = toss() ? 3 : -0.5;
    const Product<T> product{
        a.view(), b.view(), toss() ? signs.data() : nullptr, !c.shape.by_rows() && toss(),
        toss(),   toss()};
    const std::vector<int> rows = random_places(m, random_);
    const std::vector<int> cols = random_places(n, random_);
    const Real<T> alpha = toss() ? 1 : -1;
    const Real<T> beta = toss() ? 1 : 0;

    Padded<T> expected = c;
    multiply(alpha, product, beta, c.view(),
             scatters ? Scatter{rows.data(), cols.data()} : Scatter{});
    for (Index j = 0; j < n; ++j) {
      for (Index i = 0; i < m; ++i) {
        const auto [row, col] =
            scatters ? std::pair<Index, Index>(rows[i], cols[j]) : std::pair(i, j);
        T& entry = expected.view()(row, col);
        entry = product.is_trapezoid && i < j ? c.view()(row, col)
                                              : beta * entry + alpha * term_of(product, i, j);
      }
    }
    ASSERT_TRUE(c.entries == expected.entries) << m << " x " << n << " x " << depth;
  }

  void check_random_solve(TriangularPart part, Index n, Index cols) {
    Padded<T> t(n, n, toss(), random_, Real<T>{0.2F} / static_cast<Real<T>>(n + 1));
    Padded<T> b(n, cols, toss(), random_);
    Padded<T> read = t;
    for (Index i = 0; i < n; ++i) {
      t.view()(i, i) = read.view()(i, i) = part.has_unit_diagonal ? 1 : t.view()(i, i) - T{2};
      for (Index k = 0; k < n; ++k) {
        if (k == i ? !part.has_unit_diagonal : (k < i) == part.is_lower) continue;
        t.view()(i, k) = std::numeric_limits<Real<T>>::quiet_NaN();
        if (k != i) read.view()(i, k) = 0;
      }
    }
    const bool conjugates = toss();
    Padded<T> x = b;
    solve_triangular<T>(part, t.view(), x.view(), conjugates);
    const Product<T> product{.a = read.view(), .b = x.view(), .conjugates_a = conjugates};
    const auto bound = 8 * static_cast<Real<T>>(n + 4) * std::numeric_limits<Real<T>>::epsilon();
    Padded<T> gaps = x;
    for (Index j = 0; j < cols; ++j) {
      for (Index i = 0; i < n; ++i) {
        ASSERT_LE(std::abs(term_of(product, i, j) - b.view()(i, j)), bound) << n << " x " << cols;
        gaps.view()(i, j) = b.view()(i, j);
      }
    }
    ASSERT_TRUE(gaps.entries == b.entries);
  }

  SplitMix random_{1};
};

using BlasScalars = testing::Types<double, float, Complex, ComplexFloat>;
TYPED_TEST_SUITE(DenseKernels, BlasScalars);

TYPED_TEST(DenseKernels, ProductsOfEveryFormAreThoseOfPlainLoops) {
  test::on_each_instruction_set([&] {
    SplitMix& random = this->random_;
    for (int trial = 0; trial < 200; ++trial)
      this->check_random_product(random.below(80), random.below(40), random.below(20));
    // Each passes one of the block sizes.
    for (const auto& [m, n, depth] : {std::tuple(530, 41, 3),
                                      {5, 4200, 2},
                                      {51, 35, 530},
                                      {4200, 1, 19},
                                      {19, 1, 4200},
                                      {37, 1, 1}}) {
      for (int trial = 0; trial < 8; ++trial) this->check_random_product(m, n, depth);
    }
  });
}

TYPED_TEST(DenseKernels, AProductHasTheSameBitsHoweverItIsCut) {
  using T = TypeParam;
  test::on_each_instruction_set([&] {
    Padded<T> a(170, 300, false, this->random_, Real<T>{0.37F} / 3);
    Padded<T> b(300, 50, true, this->random_, Real<T>{0.71F} / 7);
    Padded<T> whole(170, 50, false, this->random_);
    Padded<T> tiled = whole;
    subtract_product<T>(a.view(), b.view(), whole.view());
    for (const Range rows : {Range{0, 1}, {1, 30}, {30, 170}}) {
      for (const Range cols : {Range{0, 1}, {1, 4}, {4, 50}})
        subtract_product<T>(a.view().row_block(rows), b.view().col_block(cols),
                            tiled.view().block(rows, cols));
    }
    EXPECT_TRUE(whole.entries == tiled.entries);
  });
}

TYPED_TEST(DenseKernels, TriangularSolvesLeaveNoResidualAndReadOnlyTheirPart) {
  test::on_each_instruction_set([&] {
    for (const TriangularPart part : {Triangle::unit_lower, Triangle::upper}) {
      for (const Index n : {0, 1, 7, 8, 33, 96, 101, 200}) {
        for (const Index cols : {0, 1, 2, 24, 53}) {
          this->check_random_solve(part, n, cols);
          this->check_random_solve(part.transposed(), n, cols);
        }
      }
    }
  });
}

TYPED_TEST(DenseKernels, TheFirstLargestEntryIsFoundAndVectorsAreScaled) {
  using T = TypeParam;
  test::on_each_instruction_set([&] {
    for (const Index n : {1, 7, 128, 129, 1000}) {
      std::vector<T> x = Padded<T>(n, 1, false, this->random_).entries;
      const std::vector<T> given = x;
      const T factor = Padded<T>(1, 1, false, this->random_).entries[0];
      scale(x.data(), n, factor);
      for (Index i = 0; i < n; ++i) ASSERT_EQ(x[i], given[i] * factor);

      const Index place = this->random_.below(n);
      x.front() = std::numeric_limits<Real<T>>::quiet_NaN();
      x[place] = -100;
      x.back() = 100;
      EXPECT_EQ(index_of_largest(x.data(), n), place);
    }
  });
}

}  // namespace
}  // namespace yoke::blas
