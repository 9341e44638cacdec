#pragma once

// Dense kernels, on one thread unless they take a number of them, for blocks stored by columns.
// `signs`, where it is not null, points to the pivots of the columns that are multiplied; null
// means that they are all positive.

#include "core/matrix.hpp"
#include "core/scalar.hpp"

namespace yoke::sparse::dense {

/// The details of a product A S B'.
template <class T>
struct Form {
  const Real<T>* signs = nullptr;
  /// Only the result's lower trapezoid counts. What lies above it may or may not be written.
  bool is_trapezoid = false;
  bool conjugates = true;  ///< or else B is only transposed
};

/// C = beta C + alpha A S B'. `beta` is 0 or 1.
template <class T>
void multiply(Real<T> alpha, MatrixView<T> a, MatrixView<T> b, const Form<T>& form, Real<T> beta,
              MatrixView<T> c);

/// Factors the square on top of `panel` as C S C', solves for the rows below it, and writes the
/// pivots. The caller checks them for a failed pivot; the columns after one are undefined.
template <class T>
void factor(MatrixView<T> panel, Real<T>* pivots, bool ldl);

/// rows = rows inverse(C') S, for rows under the factored square C.
template <class T>
void solve_rows(MatrixView<T> square, const Real<T>* signs, MatrixView<T> rows);

// The X and Y of these may also be stored by rows.

/// y = inverse(C) y or inverse(C') y, for the square on top of a panel.
template <class T>
void substitute(MatrixView<T> square, bool transposed, MatrixView<T> y);

/// Y = beta Y + alpha A X, or with A' for A. The result does not depend on `threads`.
template <class T>
void apply(Real<T> alpha, MatrixView<T> a, bool transposed, MatrixView<T> x, Real<T> beta,
           MatrixView<T> y, int threads);

}  // namespace yoke::sparse::dense
