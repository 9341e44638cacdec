#pragma once

// Matrix products on the calling thread, for operands of any layout.
//
// An entry's terms are summed in an order that depends only on the inner dimension. So a product
// may be cut into tiles in any way, and gives the same bits. The exception is a single column of
// results from an A that is stored by rows, which takes dot products.

#include <string>

#include "core/blas_operands.hpp"

namespace yoke::blas {

/// For reports, where these kernels stand in a BLAS's place.
struct Identity {
  std::string name;
  std::string kernel_set;  ///< the instruction set in use

  [[nodiscard]] std::string text() const { return name + ", " + kernel_set; }
};

Identity identify();

/// A S B, where S is a diagonal of signs.
template <class T>
struct Product {
  ConstView<T> a;
  ConstView<T> b;
  const Real<T>* signs = nullptr;  ///< numbers that have the signs of S; null for the identity
  /// Only the result's lower trapezoid counts. What lies above it may or may not be written.
  bool is_trapezoid = false;
  bool conjugates_a = false;
  bool conjugates_b = false;
};

/// Entry (i, j) of a product belongs at (rows[i], cols[j]). Null stands for 0, 1, 2 and so on. Both
/// must increase.
struct Scatter {
  const int* rows = nullptr;
  const int* cols = nullptr;
};

/// What a thread allocates at its first product, and keeps until it ends.
inline constexpr Index packing_bytes = Index{4} << 20;

/// C = beta C + alpha A S B, for an `alpha` of 1 or -1 and a `beta` of 0 or 1. A trapezoid needs a
/// C that is stored by columns.
template <class T>
void multiply(Real<T> alpha, const Product<T>& product, Real<T> beta, const MatrixView<T>& c,
              Scatter scatter = {});

/// C -= A B
template <class T>
void subtract_product(ConstView<T> a, ConstView<T> b, MatrixView<T> c) {
  multiply<T>(-1, {a, b}, 1, c);
}

}  // namespace yoke::blas
