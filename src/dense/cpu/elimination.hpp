#pragma once

#include <cmath>

#include "core/vector_kernels.hpp"

namespace yoke::lu {

/// Left-looking unblocked LU of a few tall columns. `bring_pivot(k)` interchanges row k
/// with that of the pivot.
template <class T, class BringPivot>
void eliminate_columns(MatrixView<T> a, BringPivot bring_pivot) {
  for (Index k = 0; k < a.cols; ++k) {
    T* const column = a.at(0, k);
    for (Index j = 0; j < k; ++j) {
      for (Index i = j + 1; i < k; ++i) column[i] -= a(i, j) * column[j];
    }
    const Range below{k, a.rows};
    blas::subtract_product(a.block(below, {0, k}), a.block({0, k}, {k, k + 1}),
                           a.block(below, {k, k + 1}));

    bring_pivot(k);
    const T pivot = column[k];
    if (std::isnormal(std::abs(pivot))) {
      blas::scale(column + k + 1, below.size() - 1, T{1} / pivot);
    } else if (pivot != T{0}) {
      for (Index i = k + 1; i < a.rows; ++i) column[i] /= pivot;
    }
  }
}

}  // namespace yoke::lu
