#pragma once

// Checks whether a factor is accurate, and corrects it if it is not.
//
// A definite factorization is backward stable, so only a singular matrix spoils it. Its condition
// is estimated the first time, and again when a pivot has shrunk substantially since then. An
// indefinite one may have any growth, so it is compared with the matrix every time. Its solves are
// then refined, or it is computed again in double-double arithmetic, or it is rejected.

#include <functional>
#include <memory>
#include <optional>

#include "sparse/numeric/extended.hpp"
#include "sparse/numeric/supernodal.hpp"

namespace yoke::sparse {

/// Flop limits for repeating a factorization in double-double arithmetic, at about a nanosecond per
/// flop: the first to correct the determinant by default, the second to correct the factor.
inline constexpr double quick_repair_flops = 1e8;
inline constexpr double max_repair_flops = 3e10;

/// The data for refining the solves of a factor that had element growth.
template <class T>
struct Correction {
  Array<T> values;  ///< of the matrix
  Weights scaling;
  std::optional<ExtendedFactor<T>> extended;  ///< if it was repaired
  bool spoils_determinant = false;
};

template <class T>
struct VerifiedFactor {
  std::shared_ptr<Factor<T>> factor;
  std::shared_ptr<const Correction<T>> correction;  ///< null if solves need none
  bool has_known_condition = false;                 ///< or else only its pivots were screened

  /// The most accurate full solve that needs no refinement.
  [[nodiscard]] Solve<T> inverse() const {
    return correction && correction->extended ? correction->extended->inverse() : factor->inverse();
  }
};

/// A factorization that an engine has just computed.
template <class T>
struct Attempt {
  std::shared_ptr<SupernodalFactor<T>> factor;
  PivotScreen screen;
  std::function<SystemMatrix<T>()> matrix;  ///< brings it to the host
  const CholeskyAnalysis& analysis;
  std::span<const Vertex> callers_order;
  bool accepts_singular = false;  ///< if it is definite
};

/// Throws `Breakdown` if the factor cannot be corrected.
template <class T>
VerifiedFactor<T> verify(const Attempt<T>& attempt);

/// Throws `Breakdown` if a definite factor is numerically singular. It does not need the matrix.
template <class T>
void verify_condition(SupernodalFactor<T>& factor, std::span<const Vertex> callers_order);

/// After an update, when the matrix is not available: throws `Breakdown` unless a bound on the
/// rounding errors shows that the factor is accurate. Otherwise it sets the floors of the pivots.
template <class T>
void verify_update(SimplicialFactor<T>& factor, bool accepts_singular);

template <class Pivots>
bool have_one_sign(const Pivots& pivots) {
  return std::ranges::all_of(pivots, [&](auto pivot) { return (pivot < 0) == (pivots[0] < 0); });
}

template <class Pivots>
double log_determinant_of(const Pivots& pivots) {
  long double sum = 0;
  for (const double pivot : pivots) sum += std::log(std::abs(pivot));
  return static_cast<double>(sum);
}

}  // namespace yoke::sparse
