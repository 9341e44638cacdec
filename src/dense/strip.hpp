#pragma once

#include "core/matrix.hpp"

namespace yoke::lu {

/// A few columns of a panel, factored in one kernel: the leaf of the panel's recursion.
///
/// The kernel eliminates `columns` from their diagonal down, with partial pivoting. It applies the
/// row interchanges to every other column of `panel`, and it completes the rows of U as far as
/// column `solve_end`, as U12 = inverse(L11) A12.
template <class T>
struct BasicStrip {
  MatrixView<T> panel;  ///< stored by columns
  Range columns;
  Index solve_end = 0;
  int* pivots = nullptr;  ///< one for each column of the panel
  Index first_row = 0;    ///< the row of the whole matrix at the panel's top; pivots count from 0
};

using Strip = BasicStrip<double>;

}  // namespace yoke::lu
