#pragma once

// Estimates of the condition number and of the factor's error, from a few solves. All are measured
// on H = R M C, for diagonal scalings R and C, so that the units of the equations and unknowns do
// not matter. For a symmetric M both are one scaling S.

#include <functional>
#include <limits>

#include "core/matrix.hpp"
#include "sparse/numeric/system_matrix.hpp"
#include "yoke/cholesky.hpp"

namespace yoke::sparse {

template <class T>
inline constexpr double epsilon = std::numeric_limits<Real<T>>::epsilon();

/// Overwrites columns on the host with inverse(M) times them.
template <class T>
using Solve = std::function<void(MatrixView<T>)>;

/// The diagonal of a scaling, in the caller's numbering.
using Weights = Array<double>;

struct Scalings {
  Scalings(const Weights& both) : rows(both), cols(both) {}
  Scalings(const Weights& of_rows, const Weights& of_cols) : rows(of_rows), cols(of_cols) {}

  const Weights& rows;
  const Weights& cols;
};

/// Solves with M and with its adjoint.
template <class T>
struct Solves {
  Solves(const Solve<T>& hermitian) : plain(hermitian), adjoint(hermitian) {}
  Solves(Solve<T> with_plain, Solve<T> with_adjoint)
      : plain(std::move(with_plain)), adjoint(std::move(with_adjoint)) {}

  Solve<T> plain;
  Solve<T> adjoint;
};

/// |inverse(H) z| for a random z, at the cost of one solve. It is near the Frobenius norm of the
/// inverse, and under a millionth of its 2-norm with a probability of about a millionth.
template <class T>
double rough_inverse_norm(const Solve<T>& solve, const Scalings& scalings, int threads);

/// The rough norm if that is under a millionth of `limit`. Otherwise Hager's estimate of the 1-norm
/// of inverse(H), which takes five more solves.
template <class T>
double screen_inverse_norm(const Solves<T>& solves, const Scalings& scalings, double limit,
                           int threads);

/// H's condition number in the 1-norm. It is accurate if it is near 1 / epsilon, and otherwise an
/// order of magnitude.
template <class T>
double screen_condition(const SystemMatrix<T>& matrix, const Solves<T>& solves,
                        const Scalings& scalings);

/// Ruiz's iteration, until the greatest entry of each row and column of H is within a factor of 4
/// of 1. If `rows` and `cols` are one array, M must be symmetric.
template <class T>
void balance(const SystemMatrix<T>& matrix, Weights& rows, Weights& cols);

/// A scaling, and the condition number of H in the 1-norm.
struct Equilibration {
  Weights scaling;
  double condition = 1;
};

/// For a symmetric M. A definite one is scaled to a unit diagonal, and any other to a greatest
/// entry of 1 in each row.
template <class T>
Equilibration equilibrate(const SystemMatrix<T>& matrix, const Solves<T>& solves, bool is_definite);

/// The same scaling alone.
template <class T>
Weights choose_scaling(const SystemMatrix<T>& matrix, const Solve<T>& solve, bool is_definite);

/// Hager's estimates, without the scalings and with them.
template <class T>
Condition estimate_condition(const SystemMatrix<T>& matrix, const Solves<T>& solves,
                             const Scalings& scalings);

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
FactorError measure_factor_error(const SystemMatrix<T>& matrix, const Solve<T>& solve,
                                 const Scalings& scalings);

}  // namespace yoke::sparse
