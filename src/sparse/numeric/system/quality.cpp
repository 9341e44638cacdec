#include "sparse/numeric/system/quality.hpp"

#include "core/norms.hpp"
#include "sparse/numeric/vector_work.hpp"

namespace yoke::sparse {
namespace {

/// Solves for a random right-hand side z. The solution's length is `rough_inverse_norm`. The
/// residual is (I - M inverse(F)) z, and that operator has the eigenvalues of `FactorError`'s E.
template <class T>
FactorQuality<T> try_one_solve(const SystemMatrix<T>& matrix, const Solve<T>& solve,
                               const Scalings& scalings) {
  constexpr double typical_norm = 4;
  const Index n = matrix.n();
  Array<T> z(n);
  Array<T> x(n);
  Array<T> residual(n);
  for_each_index(n, matrix.threads, [&](Index i) {
    x[i] = z[i] = static_cast<Real<T>>(probe_entry(i) / scalings.rows[i]);
  });
  solve({x.data(), n, 1, n});
  const ResidualNorms norms = residual_on_host<T>(
      {matrix.rows, x.data(), z.data(), residual.data(), scalings.cols.data()}, matrix.threads);
  double x_squares = 0;
  double r_squares = 0;
  for (Index i = 0; i < n; ++i) {
    x_squares += std::norm(Wide<T>{x[i]} / scalings.cols[i]);
    r_squares += std::norm(Wide<T>{residual[i]} * scalings.rows[i]);
  }
  return {typical_norm * std::sqrt(x_squares),
          {norms.scaled_error, std::sqrt(r_squares)},
          scalings.rows,
          scalings.cols};
}

template <class T>
FactorQuality<T> equilibrated(const SystemMatrix<T>& matrix, const Solves<T>& solves,
                              bool is_symmetric) {
  if (is_symmetric) {
    const auto [scaling, condition] = equilibrate(matrix, solves, false);
    return {condition, {}, scaling, scaling};
  }
  FactorQuality<T> found{.rows = Weights(matrix.n(), 1), .cols = Weights(matrix.n(), 1)};
  balance(matrix, found.rows, found.cols);
  found.condition = screen_condition<T>(matrix, solves, {found.rows, found.cols});
  return found;
}

}  // namespace

/// A random vector hides an eigenvalue by a factor of `unlikely` with about that probability.
template <class T>
FactorQuality<T> measure_quality(const SystemMatrix<T>& matrix, const Solves<T>& solves,
                                 const Scalings& factored, bool is_symmetric) {
  constexpr double unlikely = 1e-6;
  FactorQuality<T> found = try_one_solve(matrix, solves.plain, factored);
  if (found.condition * epsilon<T> < unlikely && found.error.contraction < unlikely) return found;

  // The matching's scaling suits the pivots, but another may give a smaller condition number.
  found.condition = screen_condition(matrix, solves, factored);
  if (!(found.condition * epsilon<T> < 1e-3)) {
    FactorQuality<T> other = equilibrated(matrix, solves, is_symmetric);
    if (other.condition < found.condition) found = std::move(other);
  }
  found.error = measure_factor_error<T>(matrix, solves.plain, {found.rows, found.cols});
  return found;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define YOKE_INSTANTIATE(T)                                                           \
  template FactorQuality<T> measure_quality(const SystemMatrix<T>&, const Solves<T>&, \
                                            const Scalings&, bool);
// NOLINTEND(bugprone-macro-parentheses)
YOKE_FOR_EACH_SCALAR(YOKE_INSTANTIATE)
#undef YOKE_INSTANTIATE

}  // namespace yoke::sparse
