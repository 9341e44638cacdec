#pragma once

// Residuals and iterative refinement: on the host, and from the caller's own matrix, so that they
// are independent of the factor.

#include "sparse/numeric/condition.hpp"

namespace yoke::sparse {

/// Overwrites `b`, on the host, with the refined solution.
///
/// A factor with growth needs the `scaling` that equilibrates the matrix. The backward error must
/// then fall to rounding level in that scaling too, or else this throws `NumericalError`.
template <class T>
Accuracy solve_and_refine(const Hermitian<T>& matrix, const Solve<T>& solve, MatrixView<T> b,
                          const Weights* scaling = nullptr);

}  // namespace yoke::sparse
