#pragma once

#include <cmath>
#include <utility>

#include "core/vector_kernels.hpp"

namespace yoke::lu {

/// A(k:, k) -= L(k:, :k) U(:k, k)
template <class T>
void update_column(MatrixView<T> a, Index k) {
  const Range below{k, a.rows};
  blas::subtract_product(a.block(below, {0, k}), a.block({0, k}, {k, k + 1}),
                         a.block(below, {k, k + 1}));
}

/// The reciprocal of a subnormal pivot overflows. A zero pivot has only zeros below it.
template <class T>
void divide_by_pivot(MatrixView<T> a, Index k) {
  T* const column = a.at(0, k);
  const T pivot = column[k];
  if (std::isnormal(std::abs(pivot))) {
    blas::scale(column + k + 1, a.rows - k - 1, T{1} / pivot);
  } else if (pivot != T{0}) {
    for (Index i = k + 1; i < a.rows; ++i) column[i] /= pivot;
  }
}

/// Left-looking unblocked LU of a few tall columns. `bring_pivot(k)` interchanges row k
/// with that of the pivot.
template <class T, class BringPivot>
void eliminate_columns(MatrixView<T> a, BringPivot bring_pivot) {
  for (Index k = 0; k < a.cols; ++k) {
    T* const column = a.at(0, k);
    for (Index j = 0; j < k; ++j) {
      for (Index i = j + 1; i < k; ++i) column[i] -= a(i, j) * column[j];
    }
    update_column(a, k);
    bring_pivot(k);
    divide_by_pivot(a, k);
  }
}

/// Interchanges rows k and pivots[k], for each column k of the `strip`, in the other columns.
template <class T, class Row>
void interchange_outside(MatrixView<T> a, Range strip, const Row* pivots) {
  for (const Range others : {Range{0, strip.begin}, Range{strip.end, a.cols}}) {
    for (Index j = others.begin; j < others.end; ++j) {
      T* const column = a.at(0, j);
      for (Index k = 0; k < strip.size(); ++k) std::swap(column[k], column[pivots[k]]);
    }
  }
}

}  // namespace yoke::lu
