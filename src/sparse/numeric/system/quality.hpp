#pragma once

#include "sparse/numeric/condition.hpp"

namespace yoke::sparse {

/// A pivoted factor, measured against its matrix.
template <class T>
struct FactorQuality {
  double condition = 0;
  FactorError error;  ///< without a bound for the determinant
  Weights rows;       ///< the scalings that gave that condition
  Weights cols;

  [[nodiscard]] bool is_right() const {
    return condition * epsilon<T> <= 1 && error.contraction <= 0.5;
  }
  [[nodiscard]] bool is_stable() const { return error.backward_error <= 64 * epsilon<T>; }
  [[nodiscard]] bool refines_quickly() const {
    return is_stable() || error.contraction <= 1.0 / 16;
  }
};

/// `factored` are the scalings that the factor was computed in. It takes one solve if the matrix is
/// far from singular and the factor accurate, and otherwise ten or twenty.
template <class T>
FactorQuality<T> measure_quality(const SystemMatrix<T>& matrix, const Solves<T>& solves,
                                 const Scalings& factored, bool is_symmetric);

}  // namespace yoke::sparse
