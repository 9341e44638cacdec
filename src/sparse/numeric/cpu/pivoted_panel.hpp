#pragma once

// Dense kernels for a panel with pivoted strips; see elimination.hpp. Recursion over the strips
// puts nearly all the flops into products.

#include <array>

#include "sparse/numeric/cpu/dense.hpp"
#include "sparse/numeric/square.hpp"
#include "sparse/symbolic/strips.hpp"

namespace yoke::sparse::dense {

template <class T>
struct PivotedPanel {
  MatrixView<T> panel;
  Index side_stride;  ///< from an entry of C to that of V; 0 if there is one side
  Strips strips;
  Elimination elimination;
  Real<T>* pivots;  ///< of the panel's columns
  Real<T>* phases;

  /// Factors some strips, and solves for the rows below them up to `end_row`.
  PivotExtremes factor(Range part, Index end_row) const;

  /// For `rows` under strips that are factored.
  PivotExtremes solve_rows(Range part, Range rows) const;

  /// Subtracts the product of the columns `depth` from a tile.
  void update(Range rows, Range cols, Range depth) const;

 private:
  [[nodiscard]] MatrixView<T> side(int index) const {
    return {panel.data + index * side_stride, panel.rows, panel.cols, panel.stride};
  }

  PivotExtremes solve_by_inverse(Range cols, Range rows) const;
};

/// As `substitute`, for some of the strips of a pivoted square. `y` has all of the square's rows.
template <class T>
void substitute_strips(MatrixView<T> square, const Strips& strips, Range part, bool transposed,
                       MatrixView<T> y);

// One vector through a panel of one narrow strip, where the calls would cost more than the
// arithmetic.

inline constexpr Index max_small_width = 8;

/// y = W y, and terms = C21 y. A `Width` that is not 0 is the panel's.
template <class T, Index Width = 0>
void small_forward(const MatrixView<T>& panel, T* y, T* terms) {
  if (Width == 0 && panel.cols == 1) return small_forward<T, 1>(panel, y, terms);
  if (Width == 0 && panel.cols == 2) return small_forward<T, 2>(panel, y, terms);
  const Index width = Width != 0 ? Width : panel.cols;
  std::array<T, max_small_width> x{};
  const auto row_times = [&](Index i, const T* vector) {
    T sum = panel.data[i] * vector[0];
    for (Index j = 1; j < width; ++j) sum += panel.data[j * panel.stride + i] * vector[j];
    return sum;
  };
  for (Index i = 0; i < width; ++i) x[i] = row_times(i, y);
  for (Index i = 0; i < width; ++i) y[i] = x[i];
  for (Index i = width; i < panel.rows; ++i) terms[i - width] = row_times(i, x.data());
}

/// y = Z' (y - V21' below)
template <class T, Index Width = 0>
void small_backward(const MatrixView<T>& panel, T* y, const T* below) {
  if (Width == 0 && panel.cols == 1) return small_backward<T, 1>(panel, y, below);
  if (Width == 0 && panel.cols == 2) return small_backward<T, 2>(panel, y, below);
  const Index width = Width != 0 ? Width : panel.cols;
  std::array<T, max_small_width> rest{};
  const auto entry = [&](Index i, Index j) { return conjugate(panel.data[j * panel.stride + i]); };
  for (Index j = 0; j < width; ++j) rest[j] = y[j];
  for (Index i = panel.rows - 1; i >= width; --i) {
    for (Index j = 0; j < width; ++j) rest[j] -= entry(i, j) * below[i - width];
  }
  for (Index j = 0; j < width; ++j) {
    T sum = entry(0, j) * rest[0];
    for (Index i = 1; i < width; ++i) sum += entry(i, j) * rest[i];
    y[j] = sum;
  }
}

}  // namespace yoke::sparse::dense
