#pragma once

#include <algorithm>

#include "core/blas_operands.hpp"

namespace yoke::lu {

/// The side of the squares in which a transposition goes, so that both of them stay in cache.
inline constexpr Index square_side = 32;

/// On the calling thread, between any two orders.
template <class T>
void copy_block(ConstView<T> from, MatrixView<T> to) {
  if (!to.by_rows()) return copy_block(from.transposed(), to.transposed());
  if (from.by_rows()) {
    for (Index i = 0; i < to.rows; ++i) std::copy_n(from.at(i, 0), to.cols, to.at(i, 0));
    return;
  }
  for (Index left = 0; left < to.cols; left += square_side) {
    const Index right = std::min(left + square_side, to.cols);
    for (Index i = 0; i < to.rows; ++i) {
      for (Index j = left; j < right; ++j)
        to.data[i * to.stride + j] = from.data[j * from.stride + i];
    }
  }
}

}  // namespace yoke::lu
