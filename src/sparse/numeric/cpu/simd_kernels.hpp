#pragma once

// Kernels for blocks so small that the general ones would spend most of their time setting up.
// They need real scalars, and a CPU with masked loads and stores. All blocks are stored by columns.

#include <vector>

#include "core/matrix.hpp"
#include "core/scalar.hpp"
#include "sparse/numeric/square.hpp"

namespace yoke::sparse::dense {

/// A S B', where S has the signs of `signs`, or is the identity if that is null.
template <class T>
struct SignedProduct {
  MatrixView<T> a;
  MatrixView<T> b;
  const Real<T>* signs;
  bool is_trapezoid;  ///< what lies above the diagonal may be left out
};

/// Entry (i, j) of a product belongs at (positions[rows[i]], cols[j] - first) of `target`. The
/// positions grow with i.
template <class T>
struct ScatterMap {
  MatrixView<T> target;
  const int* positions;
  const int* rows;
  const int* cols;
  int first;
};

template <class T>
struct SimdKernels {
  /// C = beta C + alpha A S B'. `beta` is 0 or 1.
  void (*multiply)(Real<T> alpha, const SignedProduct<T>& product, Real<T> beta,
                   const MatrixView<T>& c);

  void (*subtract_scattered)(const SignedProduct<T>& product, const ScatterMap<T>& map);

  /// y = beta y + alpha A x, or with A' for A. `beta` is 0 or 1.
  void (*apply)(Real<T> alpha, const MatrixView<T>& a, bool transposed, const T* x, Real<T> beta,
                T* y);

  /// `SquareElimination`.
  PivotExtremes (*invert_square)(const SquareTask<T>& task);

  /// rows = rows (S Z)', for a strip's square Z with the same stride. Returns the greatest
  /// magnitude that the rows had.
  Real<T> (*multiply_by_inverse)(const MatrixView<T>& rows, const T* z, const Real<T>* signs);

  /// For the panel of one strip: y = W y, and terms = C21 y.
  void (*forward)(const MatrixView<T>& panel, T* y, T* terms);

  /// Likewise y = Z' (y - V21' below).
  void (*backward)(const MatrixView<T>& panel, T* y, const T* below);

  /// For a panel of any width without pivoting: y = inverse(C11) y, and terms = C21 y. `terms` has
  /// room for a multiple of 8.
  void (*forward_triangular)(const MatrixView<T>& panel, T* y, T* terms);

  /// Likewise y = inverse(C11') (y - C21' below).
  void (*backward_triangular)(const MatrixView<T>& panel, T* y, const T* below);
};

/// Whether these kernels beat the packed product: both factors stay in the cache without being
/// packed.
constexpr bool is_small_product(Index rows, Index cols, Index depth) {
  return depth <= 96 && rows * cols <= Index{1} << 14;
}

/// One for each instruction set of this CPU that has them, the best first.
template <class T>
std::vector<const SimdKernels<T>*> all_simd_kernels();

/// Null if there are none.
template <class T>
const SimdKernels<T>* simd_kernels() {
  if constexpr (is_complex_v<T>) {
    return nullptr;
  } else {
    static const SimdKernels<T>* const best = [] {
      const auto all = all_simd_kernels<T>();
      return all.empty() ? nullptr : all.front();
    }();
    return best;
  }
}

}  // namespace yoke::sparse::dense
