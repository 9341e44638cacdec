#include "sparse/numeric/cpu/dense.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/parallel.hpp"
#include "core/product.hpp"
#include "core/triangular.hpp"
#include "sparse/numeric/cpu/simd_kernels.hpp"
#include "sparse/numeric/scalar.hpp"

namespace yoke::sparse::dense {
namespace {

/// Below this many multiplications, plain loops beat the cost of a call.
constexpr Index min_for_kernels = 1500;

constexpr TriangularPart lower_triangle = TriangularPart(yoke::Triangle::upper).transposed();

template <class Scalar>
bool is_negative(const Scalar* signs, Index k) {
  return signs != nullptr && signs[k] < 0;
}

/// y += a x
template <class T>
void add_multiple(T* __restrict y, T a, const T* __restrict x, Index count) {
  for (Index i = 0; i < count; ++i) y[i] += a * x[i];
}

/// y += A f for the columns of `a` from `row` down, where f(k) gives the factor of column k. Four
/// columns go at once, so that y is loaded and stored a quarter as often.
template <class T, class Factor>
void add_columns(T* __restrict y, MatrixView<T> a, Index row, Factor f) {
  const Index count = a.rows - row;
  Index k = 0;
  for (; k + 4 <= a.cols; k += 4) {
    const T* __restrict const x = a.data + k * a.stride + row;
    const Index s = a.stride;
    const std::array<T, 4> c{f(k), f(k + 1), f(k + 2), f(k + 3)};
    for (Index i = 0; i < count; ++i) {
      y[i] += (c[0] * x[i] + c[1] * x[i + s]) + (c[2] * x[i + 2 * s] + c[3] * x[i + 3 * s]);
    }
  }
  for (; k < a.cols; ++k) add_multiple<T>(y, f(k), a.data + k * a.stride + row, count);
}

template <class T>
void multiply_by_loops(Real<T> alpha, MatrixView<T> a, MatrixView<T> b, const Form<T>& form,
                       Real<T> beta, MatrixView<T> c) {
  for (Index j = 0; j < c.cols; ++j) {
    const Index top = form.is_trapezoid ? j : 0;
    T* const column = c.data + j * c.stride + top;
    if (beta == 0) std::fill_n(column, c.rows - top, T{});
    add_columns(column, a, top, [&](Index k) {
      return (is_negative(form.signs, k) ? -alpha : alpha) *
             scalar::conj_if(form.conjugates, b.data[k * b.stride + j]);
    });
  }
}

template <class T>
void factor_by_loops(MatrixView<T> panel, Real<T>* pivots, bool ldl) {
  for (Index j = 0; j < panel.cols; ++j) {
    T* const column = panel.data + j * panel.stride + j;
    add_columns(column, panel.col_block({0, j}), j, [&](Index k) {
      const T entry = conjugate(panel.data[k * panel.stride + j]);
      return ldl && pivots[k] < 0 ? entry : -entry;
    });
    const Real<T> pivot = pivots[j] = std::real(column[0]);
    const Real<T> root = std::sqrt(std::abs(pivot));
    const Real<T> scale = std::copysign(1 / root, pivot);
    column[0] = root;
    for (Index i = 1; i < panel.rows - j; ++i) column[i] *= scale;
  }
}

template <class T>
void substitute_by_loops(MatrixView<T> square, bool transposed, T* y) {
  const Index n = square.cols;
  for (Index step = 0; step < n; ++step) {
    const Index j = transposed ? n - 1 - step : step;
    const T* const column = square.data + j * square.stride;
    T x = y[j];
    // Sum from the far end, so that only the last term depends on the previous step.
    for (Index i = n - 1; transposed && i > j; --i) x -= conjugate(column[i]) * y[i];
    y[j] = x /= std::real(column[j]);
    for (Index i = j + 1; !transposed && i < n; ++i) y[i] -= x * column[i];
  }
}

/// a' x, with four independent accumulators.
template <class T>
T dot(const T* a, const T* x, Index count) {
  std::array<T, 4> sums{};
  Index i = 0;
  for (; i + 4 <= count; i += 4) {
    for (int k = 0; k < 4; ++k) sums[k] += conjugate(a[i + k]) * x[i + k];
  }
  T sum = (sums[0] + sums[2]) + (sums[1] + sums[3]);
  for (; i < count; ++i) sum += conjugate(a[i]) * x[i];
  return sum;
}

template <class T>
void apply_by_loops(Real<T> alpha, MatrixView<T> a, bool transposed, const T* x, T* y) {
  if (!transposed) return add_columns(y, a, 0, [&](Index k) { return alpha * x[k]; });
  for (Index j = 0; j < a.cols; ++j) y[j] += alpha * dot(a.data + j * a.stride, x, a.rows);
}

template <class T>
void apply_on_one_thread(Real<T> alpha, MatrixView<T> a, bool transposed, MatrixView<T> x,
                         Real<T> beta, MatrixView<T> y) {
  const SimdKernels<T>* const simd = simd_kernels<T>();
  const bool by_columns = !x.by_rows() && !y.by_rows();
  if (by_columns && simd != nullptr && a.rows * a.cols * x.cols * x.cols < 4 * min_for_kernels) {
    for (Index r = 0; r < x.cols; ++r)
      simd->apply(alpha, a, transposed, x.at(0, r), beta, y.at(0, r));
  } else if (by_columns &&
             a.rows * a.cols * x.cols < (x.cols == 1 ? min_for_kernels : min_for_kernels / 4)) {
    for (Index r = 0; r < x.cols; ++r) {
      if (beta == 0) std::fill_n(y.at(0, r), y.rows, T{});
      apply_by_loops(alpha, a, transposed, x.at(0, r), y.at(0, r));
    }
  } else {
    blas::multiply<T>(
        alpha, {.a = transposed ? a.transposed() : a, .b = x, .conjugates_a = transposed}, beta, y);
  }
}

}  // namespace

template <class T>
void multiply(Real<T> alpha, MatrixView<T> a, MatrixView<T> b, const Form<T>& form, Real<T> beta,
              MatrixView<T> c) {
  const SimdKernels<T>* const simd = simd_kernels<T>();
  if (simd != nullptr && is_small_product(c.rows, c.cols, a.cols)) {
    return simd->multiply(alpha, {a, b, form.signs, form.is_trapezoid}, beta, c);
  }
  if (simd == nullptr && c.rows * c.cols * a.cols < min_for_kernels / 4)
    return multiply_by_loops(alpha, a, b, form, beta, c);
  blas::multiply<T>(
      alpha, {a, b.transposed(), form.signs, form.is_trapezoid, false, form.conjugates}, beta, c);
}

template <class T>
void factor(MatrixView<T> panel, Real<T>* pivots, bool ldl) {
  if (panel.cols > 4 && panel.rows >= panel.cols + 24) {
    const MatrixView<T> square = panel.row_block({0, panel.cols});
    factor(square, pivots, ldl);
    return solve_rows(square, ldl ? pivots : nullptr, panel.row_block({panel.cols, panel.rows}));
  }
  if (panel.cols <= 4 || panel.rows * panel.cols * panel.cols < 8 * min_for_kernels) {
    return factor_by_loops(panel, pivots, ldl);
  }
  // Recursion puts nearly all the flops into products.
  const Range left{0, round_up(panel.cols / 2, 4)};
  const Range right{left.end, panel.cols};
  const Range below{left.end, panel.rows};
  factor(panel.col_block(left), pivots, ldl);
  multiply<T>(-1, panel.block(below, left), panel.block(right, left),
              {ldl ? pivots : nullptr, true}, 1, panel.block(below, right));
  factor(panel.block(below, right), pivots + left.end, ldl);
}

template <class T>
void solve_rows(MatrixView<T> square, const Real<T>* signs, MatrixView<T> rows) {
  // X C' = B is conj(C) X^T = B^T.
  blas::solve_triangular<T>(lower_triangle, square, rows.transposed(), true);
  for (Index j = 0; j < rows.cols; ++j) {
    if (!is_negative(signs, j)) continue;
    for (Index i = 0; i < rows.rows; ++i) rows(i, j) = -rows(i, j);
  }
}

template <class T>
void substitute(MatrixView<T> square, bool transposed, MatrixView<T> y) {
  if (y.by_rows()) {
    return transposed ? blas::solve_triangular<T>(lower_triangle.transposed(), square.transposed(),
                                                  y, true)
                      : blas::solve_triangular<T>(lower_triangle, square, y);
  }
  if (const SimdKernels<T>* const simd = simd_kernels<T>(); simd != nullptr && y.cols == 1) {
    return transposed ? simd->backward_triangular(square, y.data, nullptr)
                      : simd->forward_triangular(square, y.data, nullptr);
  }
  if (square.cols <= 16) {
    for (Index r = 0; r < y.cols; ++r) substitute_by_loops(square, transposed, y.at(0, r));
    return;
  }
  Range first{0, round_up(square.cols / 2, 8)};
  Range second{first.end, square.cols};
  const MatrixView<T> coupling = square.block(second, first);
  if (transposed) std::swap(first, second);
  substitute(square.block(first, first), transposed, y.row_block(first));
  apply<T>(-1, coupling, transposed, y.row_block(first), 1, y.row_block(second), 1);
  substitute(square.block(second, second), transposed, y.row_block(second));
}

template <class T>
void apply(Real<T> alpha, MatrixView<T> a, bool transposed, MatrixView<T> x, Real<T> beta,
           MatrixView<T> y, int threads) {
  // One core cannot saturate the memory bandwidth, so a large block is cut by the rows of Y.
  constexpr Index entries_per_part = Index{1} << 15;
  constexpr Index max_parts = 128;
  const Index parts =
      std::min({a.rows * a.cols / entries_per_part, y.rows / (transposed ? 16 : 192), max_parts});
  if (parts < 2) return apply_on_one_thread(alpha, a, transposed, x, beta, y);
  for_each_task(parts, threads, [&](Index part, int) {
    const Range rows = even_part(y.rows, parts, part, 8);
    apply_on_one_thread(alpha, transposed ? a.col_block(rows) : a.row_block(rows), transposed, x,
                        beta, y.row_block(rows));
  });
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define YOKE_INSTANTIATE(T)                                                              \
  template void multiply(Real<T>, MatrixView<T>, MatrixView<T>, const Form<T>&, Real<T>, \
                         MatrixView<T>);                                                 \
  template void factor(MatrixView<T>, Real<T>*, bool);                                   \
  template void solve_rows(MatrixView<T>, const Real<T>*, MatrixView<T>);                \
  template void substitute(MatrixView<T>, bool, MatrixView<T>);                          \
  template void apply(Real<T>, MatrixView<T>, bool, MatrixView<T>, Real<T>, MatrixView<T>, int);
// NOLINTEND(bugprone-macro-parentheses)
YOKE_FOR_EACH_SCALAR(YOKE_INSTANTIATE)
#undef YOKE_INSTANTIATE

}  // namespace yoke::sparse::dense
