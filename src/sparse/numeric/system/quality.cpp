#include "sparse/numeric/system/quality.hpp"

#include <algorithm>
#include <numeric>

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

/// Curtis and Reid's scaling, which minimizes the sum of (log |s(i) a(i, j) s(j)|)^2, and so gives
/// the same matrix whatever units it came in. Conjugate gradients solve the normal equations.
template <class T>
Weights least_squares_scaling(const SystemMatrix<T>& matrix) {
  constexpr int max_steps = 100;
  const auto sum_rows = [&](auto term) {
    return matrix.template reduce_rows<double>(
        [&](double sum, Vertex row, Vertex col, Wide<T> value) {
          return value == 0.0 ? sum : sum + term(row, col, value);
        });
  };
  const auto dot = [](const Weights& a, const Weights& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  };
  Weights x(matrix.n(), 0);
  Weights residual =
      sum_rows([](Vertex, Vertex, Wide<T> value) { return -std::log(scalar::abs(value)); });
  Weights direction = residual;
  double squares = dot(residual, residual);
  for (int step = 0; step < max_steps && squares > 1e-2; ++step) {
    const Weights image =
        sum_rows([&](Vertex row, Vertex col, Wide<T>) { return direction[row] + direction[col]; });
    const double length = squares / dot(direction, image);
    for (Index i = 0; i < matrix.n(); ++i) {
      x[i] += length * direction[i];
      residual[i] -= length * image[i];
    }
    const double earlier = std::exchange(squares, dot(residual, residual));
    for (Index i = 0; i < matrix.n(); ++i)
      direction[i] = residual[i] + squares / earlier * direction[i];
  }
  for (double& weight : x) weight = std::exp(weight);
  return x;
}

/// Whether S M S has an eigenvalue below `tolerance`, by inverse iteration. The first step leaves a
/// length near the inverse's Frobenius norm, and each later one a lower bound on its 2-norm.
template <class T>
bool has_eigenvalue_below(double tolerance, const Solve<T>& solve, const Weights& scaling) {
  constexpr int max_steps = 4;
  const Index n = std::ssize(scaling);
  Array<T> x(n);
  for (Index i = 0; i < n; ++i) x[i] = static_cast<Real<T>>(probe_entry(i));
  double length = 1;
  for (int step = 0; step < max_steps && (step == 0 || length * tolerance > 1e-3); ++step) {
    for (Index i = 0; i < n; ++i) x[i] = scalar::weighted(x[i], 1 / (length * scaling[i]));
    solve({x.data(), n, 1, n});
    double squares = 0;
    for (Index i = 0; i < n; ++i)
      squares += std::norm(x[i] = scalar::weighted(x[i], 1 / scaling[i]));
    length = std::sqrt(squares);
  }
  return std::isfinite(length) && length * tolerance > 1;
}

}  // namespace

template <class T>
std::optional<Weights> find_singular_equilibration(const SystemMatrix<T>& matrix,
                                                   const Solve<T>& solve,
                                                   const FactorQuality<T>& quality) {
  const double tolerance = std::min(matrix.n(), 1024) * epsilon<double>;
  // Weights that are at most r times smaller make the inverse at most r^2 times greater.
  const auto may_be_singular = [&](double square) {
    return quality.condition * square * tolerance > 1e-3;
  };
  // Ruiz's weight for a row is at least 1 / sqrt(its greatest entry).
  const double loss = infinity_norm(
      matrix.template reduce_rows<double>([&](double greatest, Vertex row, Vertex, Wide<T> value) {
        return std::max(greatest, scalar::abs(value) * quality.rows[row] * quality.rows[row]);
      }));
  if (!may_be_singular(loss)) return std::nullopt;

  const auto is_singular_from = [&](Weights& scaling) {
    balance(matrix, scaling, scaling);
    double ratio = 0;
    for (Index i = 0; i < matrix.n(); ++i) ratio = std::max(ratio, quality.rows[i] / scaling[i]);
    return may_be_singular(ratio * ratio) && has_eigenvalue_below(tolerance, solve, scaling);
  };
  Weights scaling(matrix.n(), 1);
  if (!is_singular_from(scaling)) return std::nullopt;
  Weights invariant = least_squares_scaling(matrix);
  return is_singular_from(invariant) ? std::optional(std::move(scaling)) : std::nullopt;
}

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
                                            const Scalings&, bool);                   \
  template std::optional<Weights> find_singular_equilibration(                        \
      const SystemMatrix<T>&, const Solve<T>&, const FactorQuality<T>&);
// NOLINTEND(bugprone-macro-parentheses)
YOKE_FOR_EACH_SCALAR(YOKE_INSTANTIATE)
#undef YOKE_INSTANTIATE

}  // namespace yoke::sparse
