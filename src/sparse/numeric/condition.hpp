#pragma once

// Estimates of the condition number and of the factor's error, from a few solves. All are measured
// on H = S M S, for a diagonal scaling S, so that the units of the unknowns do not matter.

#include <functional>
#include <limits>

#include "core/matrix.hpp"
#include "sparse/numeric/hermitian.hpp"
#include "yoke/cholesky.hpp"

namespace yoke::sparse {

template <class T>
inline constexpr double epsilon = std::numeric_limits<Real<T>>::epsilon();

/// Overwrites columns on the host with inverse(M) times them.
template <class T>
using Solve = std::function<void(MatrixView<T>)>;

/// The diagonal of S, in the caller's numbering.
using Weights = Array<double>;

/// |inverse(H) z| for a random z, at the cost of one solve. It is near the Frobenius norm of the
/// inverse, and under a millionth of its 2-norm with a probability of about a millionth.
template <class T>
double rough_inverse_norm(const Solve<T>& solve, const Weights& scaling, int threads);

/// The rough norm if that is under a millionth of `limit`. Otherwise Hager's estimate of the 1-norm
/// of inverse(H), which takes five more solves.
template <class T>
double screen_inverse_norm(const Solve<T>& solve, const Weights& scaling, double limit,
                           int threads);

/// A scaling, and the condition number of H in the 1-norm.
struct Equilibration {
  Weights scaling;
  double condition = 1;
};

/// The condition is accurate if it is near 1 / epsilon, and otherwise an order of magnitude. A
/// definite matrix is scaled to a unit diagonal, and any other to a greatest entry of 1 in each
/// row.
template <class T>
Equilibration equilibrate(const Hermitian<T>& matrix, const Solve<T>& solve, bool is_definite);

/// The same scaling alone.
template <class T>
Weights choose_scaling(const Hermitian<T>& matrix, const Solve<T>& solve, bool is_definite);

/// Hager's estimates, without that scaling and with it.
template <class T>
Condition estimate_condition(const Hermitian<T>& matrix, const Solve<T>& solve, bool is_definite);

/// How far a factorization F is from M, by the operator E = I - inverse(F) M.
struct FactorError {
  /// Of a solve that is not refined.
  double backward_error = 0;
  /// The spectral radius of E: what a step of refinement multiplies the error by. Below 1, no
  /// matrix between F and M is singular, so they have the same inertia. If M is singular it is at
  /// least 1.
  double contraction = 0;
  /// A bound on |log |det F| - log |det M||, which to first order is |trace E|.
  double log_determinant = 0;
};

/// Refines a random guess at the solution of M x = 0, which is the power method on E.
template <class T>
FactorError measure_factor_error(const Hermitian<T>& matrix, const Solve<T>& solve,
                                 const Weights& scaling);

}  // namespace yoke::sparse
