#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "sparse/numeric/condition.hpp"
#include "sparse/numeric/square.hpp"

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

  /// The ratio by which the growth or the pivots of a later factor with this `unit_roundoff` may be
  /// worse. They understate the error, so each may use only the cube root of the margin.
  [[nodiscard]] double slack(double unit_roundoff) const {
    const double worst = std::max(error.contraction, std::max(condition, 1.0) * unit_roundoff);
    return std::max(std::cbrt(1 / worst), 1.5);
  }
};

/// Within which a later factor is taken to be as good as one that was verified.
struct PivotLimits {
  double growth;
  double smallest_pivot;

  static PivotLimits around(const PivotExtremes& verified, double slack) {
    return {scalar::magnitude_of(verified.largest_entry) * slack,
            scalar::magnitude_of(verified.smallest_pivot) / slack};
  }

  [[nodiscard]] bool admit(const PivotExtremes& later) const {
    return scalar::magnitude_of(later.largest_entry) <= growth &&
           !(scalar::magnitude_of(later.smallest_pivot) < smallest_pivot);
  }
};

/// `factored` are the scalings that the factor was computed in. It takes one solve if the matrix is
/// far from singular and the factor accurate, and otherwise ten or twenty.
template <class T>
FactorQuality<T> measure_quality(const SystemMatrix<T>& matrix, const Solves<T>& solves,
                                 const Scalings& factored, bool is_symmetric);

/// A matching can scale away a dependence among rows that only tiny entries resolve, such as that
/// of degenerate constraints under huge barrier terms. Numerical rank is therefore judged without
/// it.
///
/// Returns an equilibration of a Hermitian matrix in which an eigenvalue is below min(n, 1024)
/// times a double's epsilon, if that is so both from the caller's units and from ones that do not
/// depend on them.
template <class T>
std::optional<Weights> find_singular_equilibration(const SystemMatrix<T>& matrix,
                                                   const Solve<T>& solve,
                                                   const FactorQuality<T>& quality);

}  // namespace yoke::sparse
