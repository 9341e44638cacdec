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
                       MatrixView<T> y, int threads);

// One vector through a panel of one narrow strip, where the calls would cost more than the
// arithmetic.

inline constexpr Index max_small_width = 8;

/// y = W y, and terms = C21 y.
template <class T>
void small_forward(MatrixView<T> panel, T* y, T* terms) {
  std::array<T, max_small_width> x{};
  const auto row_times = [&](Index i, const T* vector) {
    T sum = panel.data[i] * vector[0];
    for (Index j = 1; j < panel.cols; ++j) sum += panel.data[j * panel.stride + i] * vector[j];
    return sum;
  };
  for (Index i = 0; i < panel.cols; ++i) x[i] = row_times(i, y);
  for (Index i = 0; i < panel.rows; ++i) {
    (i < panel.cols ? y[i] : terms[i - panel.cols]) =
        i < panel.cols ? x[i] : row_times(i, x.data());
  }
}

/// y = Z' (y - V21' below)
template <class T>
void small_backward(MatrixView<T> panel, T* y, const T* below) {
  std::array<T, max_small_width> rest{};
  const auto column_times = [&](Index j, Range rows, const T* vector) {
    const T* const column = panel.data + j * panel.stride + rows.begin;
    T sum{};
    for (Index i = 0; i < rows.size(); ++i) sum += conjugate(column[i]) * vector[i];
    return sum;
  };
  for (Index j = 0; j < panel.cols; ++j)
    rest[j] = y[j] - column_times(j, {panel.cols, panel.rows}, below);
  for (Index j = 0; j < panel.cols; ++j) y[j] = column_times(j, {0, panel.cols}, rest.data());
}

}  // namespace yoke::sparse::dense
