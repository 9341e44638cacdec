#pragma once

// Dense kernels for a panel with pivoted strips; see elimination.hpp. Recursion over the strips
// puts nearly all the flops into products.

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

}  // namespace yoke::sparse::dense
