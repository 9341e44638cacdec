#include "sparse/numeric/condition.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/norms.hpp"

namespace yoke::sparse {
namespace {

template <class T>
T narrow(Wide<T> value) {
  return static_cast<T>(value);
}

/// The 2-norm of inverse(S) x.
template <class Scalar>
double scaled_length(const Array<Scalar>& x, const Weights& scaling) {
  double squares = 0;
  for (Index i = 0; i < std::ssize(x); ++i) squares += std::norm(Wide<Scalar>{x[i]} / scaling[i]);
  return std::sqrt(squares);
}

/// Hager's estimate of the 1-norm of inverse(H). It moves towards the column of the inverse with
/// the greatest norm, by steps that each need one product with that inverse.
template <class T>
class InverseNorm {
 public:
  InverseNorm(const Weights& scaling, T* vector) : scaling_(scaling), v_(vector) {
    double sum = 0;
    for (Index i = 0; i < std::ssize(scaling_); ++i) sum += std::abs(probe_entry(i));
    prepare([&](Index i) { return narrow<T>(std::abs(probe_entry(i)) / sum); });
  }

  /// After inverse(M) has been applied to the vector, at an even step.
  void take_norm() {
    double norm = 0;
    for (Index i = 0; i < std::ssize(scaling_); ++i) norm += std::abs(v_[i]) / scaling_[i];
    raise_to(estimate_, norm);
    prepare([&](Index i) { return v_[i] == T{} ? T{1} : v_[i] / std::abs(v_[i]); });
  }

  /// Likewise, at an odd step.
  void take_gradient() {
    Index steepest = 0;
    const auto slope = [&](Index i) { return std::abs(v_[i]) / scaling_[i]; };
    for (Index i = 0; i < std::ssize(scaling_); ++i) {
      if (slope(i) > slope(steepest)) steepest = i;
    }
    prepare([&](Index i) { return i == steepest ? T{1} : T{}; });
  }

  [[nodiscard]] double estimate() const { return estimate_; }

 private:
  template <class Entry>
  void prepare(Entry entry) {
    for (Index i = 0; i < std::ssize(scaling_); ++i) {
      v_[i] = narrow<T>(Wide<T>{entry(i)} / scaling_[i]);
    }
  }

  const Weights& scaling_;
  T* v_;
  double estimate_ = 0;
};

/// The estimates for several scalings share each pass over the factor.
template <class T>
std::vector<double> estimate_inverse_norms(const Solve<T>& solve,
                                           std::initializer_list<const Weights*> scalings) {
  const Index n = std::ssize(**scalings.begin());
  Array<T> vectors(n * scalings.size());
  std::vector<InverseNorm<T>> norms;
  for (const Weights* scaling : scalings) norms.emplace_back(*scaling, &vectors[n * norms.size()]);
  for (int step = 0; step < 5; ++step) {
    solve({vectors.data(), n, std::ssize(norms), n});
    for (InverseNorm<T>& norm : norms) step % 2 == 0 ? norm.take_norm() : norm.take_gradient();
  }
  std::vector<double> estimates(norms.size());
  std::ranges::transform(norms, estimates.begin(), &InverseNorm<T>::estimate);
  return estimates;
}

/// The 1-norm of H, which is its infinity norm too.
template <class T>
double scaled_norm(const Hermitian<T>& matrix, const Weights& scaling) {
  Array<double> sums = matrix.magnitudes_times(scaling.data());
  std::ranges::transform(sums, scaling, sums.begin(), std::multiplies());
  return infinity_norm(sums);
}

/// For each row of M S.
template <class T>
Array<double> greatest_entries(const Hermitian<T>& matrix, const Weights& scaling) {
  return matrix.template reduce_rows<double>([&](double greatest, Vertex col, Wide<T> value) {
    return std::max(greatest, std::abs(value) * scaling[col]);
  });
}

/// A row with a zero diagonal is scaled to a greatest entry of 1 in the other rows' columns.
template <class T>
Weights unit_diagonal_scaling(const Hermitian<T>& matrix) {
  Weights scaling = matrix.template reduce_rows<double>(
      [](double, Vertex, Wide<T> last) { return std::real(last); });
  for (double& entry : scaling) entry = entry == 0 ? 0 : 1 / std::sqrt(std::abs(entry));
  if (std::ranges::find(scaling, 0) == scaling.end()) return scaling;
  const Array<double> greatest = greatest_entries(matrix, scaling);
  for (Index i = 0; i < matrix.n(); ++i) {
    if (scaling[i] == 0) scaling[i] = greatest[i] == 0 ? 1 : 1 / greatest[i];
  }
  return scaling;
}

/// Ruiz's iteration, until each row's greatest entry is within a factor of 4 of 1. A step halves
/// the logarithm of that factor.
template <class T>
Weights ruiz_scaling(const Hermitian<T>& matrix, Weights scaling) {
  constexpr int max_steps = 12;
  bool is_balanced = false;
  for (int step = 0; step < max_steps && !is_balanced; ++step) {
    const Array<double> greatest = greatest_entries(matrix, scaling);
    is_balanced = true;
    for (Index i = 0; i < matrix.n(); ++i) {
      const double entry = scaling[i] * greatest[i];
      if (entry == 0) continue;
      is_balanced = is_balanced && entry > 0.25 && entry < 4;
      scaling[i] /= std::sqrt(entry);
    }
  }
  return scaling;
}

}  // namespace

template <class T>
double rough_inverse_norm(const Solve<T>& solve, const Weights& scaling, int threads) {
  const Index n = std::ssize(scaling);
  Array<T> x(n);
  for_each_index(n, threads, [&](Index i) { x[i] = narrow<T>(probe_entry(i) / scaling[i]); });
  solve({x.data(), n, 1, n});
  return scaled_length(x, scaling);
}

template <class T>
double screen_inverse_norm(const Solve<T>& solve, const Weights& scaling, double limit,
                           int threads) {
  const double rough = rough_inverse_norm(solve, scaling, threads);
  return rough < 1e-6 * limit ? rough : estimate_inverse_norms(solve, {&scaling}).front();
}

/// An indefinite matrix has many equilibrations. The one that starts from the matrix as it is suits
/// tiny diagonal entries, such as a regularization's. The one that starts from a unit diagonal
/// undoes any scaling of the unknowns. The smaller of the two condition numbers is used.
template <class T>
Equilibration equilibrate(const Hermitian<T>& matrix, const Solve<T>& solve, bool is_definite) {
  const auto with_condition = [&](Weights scaling) -> Equilibration {
    const double norm = scaled_norm(matrix, scaling);
    const double limit = 1 / (epsilon<T> * norm);
    const double condition = norm * screen_inverse_norm(solve, scaling, limit, matrix.threads);
    return {std::move(scaling), condition};
  };
  if (is_definite) return with_condition(unit_diagonal_scaling(matrix));
  Equilibration first = with_condition(ruiz_scaling(matrix, Weights(matrix.n(), 1)));
  if (first.condition * epsilon<T> < 1e-6) return first;
  Equilibration second = with_condition(ruiz_scaling(matrix, unit_diagonal_scaling(matrix)));
  return std::move(second.condition < first.condition ? second : first);
}

template <class T>
Weights choose_scaling(const Hermitian<T>& matrix, const Solve<T>& solve, bool is_definite) {
  return is_definite ? unit_diagonal_scaling(matrix) : equilibrate(matrix, solve, false).scaling;
}

template <class T>
Condition estimate_condition(const Hermitian<T>& matrix, const Solve<T>& solve, bool is_definite) {
  if (matrix.n() == 0) return {1, 1};
  const Weights ones(matrix.n(), 1);
  const Weights scaling = choose_scaling(matrix, solve, is_definite);
  const std::vector<double> norms = estimate_inverse_norms(solve, {&ones, &scaling});
  return {scaled_norm(matrix, ones) * norms[0], scaled_norm(matrix, scaling) * norms[1]};
}

/// If E has an eigenvalue of 1 or more, the error stays at least z's component along its
/// eigenvector, which is below `converged` only with a probability of about `converged`.
template <class T>
FactorError measure_factor_error(const Hermitian<T>& matrix, const Solve<T>& solve,
                                 const Weights& scaling) {
  constexpr double converged = 1e-6;
  constexpr double margin = 10;
  const Index n = matrix.n();
  Array<Wide<T>> error(n);
  for (Index i = 0; i < n; ++i) error[i] = probe_entry(i) * scaling[i];
  Array<T> correction(n);
  // error = E error. Returns the infinity norm of the scaled residual before the step.
  const auto refine = [&] {
    const Array<Wide<T>> residual = matrix.times(error.data());
    double norm = 0;
    for (Index i = 0; i < n; ++i) raise_to(norm, std::abs(residual[i]) * scaling[i]);
    std::ranges::transform(residual, correction.begin(), narrow<T>);
    solve({correction.data(), n, 1, n});
    for (Index i = 0; i < n; ++i) error[i] -= Wide<T>{correction[i]};
    return norm;
  };

  refine();
  const double first_length = scaled_length(error, scaling);
  Wide<T> trace{};  // Hutchinson's estimate, z' E z, whose spread is about |E z|
  for (Index i = 0; i < n; ++i) trace += probe_entry(i) * error[i] / scaling[i];
  double x_norm = 1;  // of the solution z - E z
  for (Index i = 0; i < n; ++i) raise_to(x_norm, std::abs(error[i]) / scaling[i]);

  FactorError found{.backward_error =
                        relative_error(refine(), scaled_norm(matrix, scaling) * x_norm)};
  for (int steps = 1;; ++steps, refine()) {
    const double length = scaled_length(error, scaling);
    found.contraction = std::pow(relative_error(length, first_length), 1.0 / steps);
    if (length < converged || (steps >= 4 && !(found.contraction <= 0.5))) break;
  }
  found.log_determinant = margin * (std::abs(trace) + first_length + found.contraction);
  return found;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define YOKE_INSTANTIATE(T)                                                          \
  template Weights choose_scaling(const Hermitian<T>&, const Solve<T>&, bool);       \
  template double rough_inverse_norm(const Solve<T>&, const Weights&, int);          \
  template double screen_inverse_norm(const Solve<T>&, const Weights&, double, int); \
  template Equilibration equilibrate(const Hermitian<T>&, const Solve<T>&, bool);    \
  template Condition estimate_condition(const Hermitian<T>&, const Solve<T>&, bool); \
  template FactorError measure_factor_error(const Hermitian<T>&, const Solve<T>&, const Weights&);
// NOLINTEND(bugprone-macro-parentheses)
YOKE_FOR_EACH_SCALAR(YOKE_INSTANTIATE)
#undef YOKE_INSTANTIATE

}  // namespace yoke::sparse
