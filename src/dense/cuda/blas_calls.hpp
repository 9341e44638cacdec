#pragma once

// cuBLAS stores by columns. A matrix stored by rows is the transpose
// of one stored by columns, so each operation on any mix of orders is still a single call.

#include "core/blas_operands.hpp"

namespace yoke::blas {

/// The arguments of xGEMM for C = alpha A B + beta C.
template <class T>
struct GemmCall {
  GemmCall(ConstView<T> left, ConstView<T> right, MatrixView<T> result)
      : a(result.by_rows() ? right.transposed() : left),  // C' = B' A'
        b(result.by_rows() ? left.transposed() : right),
        c(result.by_rows() ? result.transposed() : result) {}

  [[nodiscard]] bool transpose_a() const { return a.by_rows(); }
  [[nodiscard]] bool transpose_b() const { return b.by_rows(); }

  ConstView<T> a;
  ConstView<T> b;
  MatrixView<T> c;
};

/// From one entry to the next of a matrix with a single column.
template <class T>
Index step_down(MatrixView<T> column) {
  return column.by_rows() ? column.stride : 1;
}

/// The arguments of xGEMV for y = alpha A x + beta y.
template <class T>
struct GemvCall {
  GemvCall(ConstView<T> matrix, ConstView<T> x, MatrixView<T> y)
      : a(matrix.by_rows() ? ConstView<T>(matrix.transposed()) : matrix),
        transpose(matrix.by_rows()),
        x_step(step_down(x)),
        y_step(step_down(y)) {}

  ConstView<T> a;
  bool transpose;
  Index x_step;
  Index y_step;
};

/// The arguments of xTRSM for B = inverse(T) B.
template <class T>
struct TrsmCall {
  TrsmCall(TriangularPart part, ConstView<T> t, MatrixView<T> rhs)
      : from_right(rhs.by_rows()),  // X' T' = B'
        lower(part.is_lower != t.by_rows()),
        transpose(t.by_rows() != rhs.by_rows()),
        unit_diagonal(part.has_unit_diagonal),
        b(rhs.by_rows() ? rhs.transposed() : rhs) {}

  bool from_right;
  bool lower;
  bool transpose;
  bool unit_diagonal;
  MatrixView<T> b;
};

}  // namespace yoke::blas
