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
/// the greatest norm, by steps that each need one product with that inverse or with its adjoint.
template <class T>
class InverseNorm {
 public:
  InverseNorm(const Scalings& scalings, T* vector)
      : scalings_(scalings), n_(std::ssize(scalings.rows)), v_(vector) {
    double sum = 0;
    for (Index i = 0; i < n_; ++i) sum += std::abs(probe_entry(i));
    prepare(scalings_.rows, [&](Index i) { return narrow<T>(std::abs(probe_entry(i)) / sum); });
  }

  /// After inverse(M) has been applied to the vector.
  void take_norm() {
    double norm = 0;
    for (Index i = 0; i < n_; ++i) norm += scalar::abs(v_[i]) / scalings_.cols[i];
    raise_to(estimate_, norm);
    prepare(scalings_.cols,
            [&](Index i) { return v_[i] == T{} ? T{1} : v_[i] / scalar::abs(v_[i]); });
  }

  /// After its adjoint has.
  void take_gradient() {
    Index steepest = 0;
    const auto slope = [&](Index i) { return scalar::abs(v_[i]) / scalings_.rows[i]; };
    for (Index i = 0; i < n_; ++i) {
      if (slope(i) > slope(steepest)) steepest = i;
    }
    prepare(scalings_.rows, [&](Index i) { return i == steepest ? T{1} : T{}; });
  }

  [[nodiscard]] double estimate() const { return estimate_; }

 private:
  template <class Entry>
  void prepare(const Weights& scaling, Entry entry) {
    for (Index i = 0; i < n_; ++i) v_[i] = narrow<T>(Wide<T>{entry(i)} / scaling[i]);
  }

  Scalings scalings_;
  Index n_;
  T* v_;
  double estimate_ = 0;
};

/// The estimates for several scalings share each pass over the factor.
template <class T>
std::vector<double> estimate_inverse_norms(const Solves<T>& solves,
                                           std::initializer_list<Scalings> all) {
  const Index n = std::ssize(all.begin()->rows);
  Array<T> vectors(n * all.size());
  std::vector<InverseNorm<T>> norms;
  for (const Scalings& scalings : all) norms.emplace_back(scalings, &vectors[n * norms.size()]);
  for (int step = 0; step < 5; ++step) {
    (step % 2 == 0 ? solves.plain : solves.adjoint)({vectors.data(), n, std::ssize(norms), n});
    for (InverseNorm<T>& norm : norms) step % 2 == 0 ? norm.take_norm() : norm.take_gradient();
  }
  std::vector<double> estimates(norms.size());
  std::ranges::transform(norms, estimates.begin(), &InverseNorm<T>::estimate);
  return estimates;
}

/// The infinity norm of H.
template <class T>
double scaled_norm(const SystemMatrix<T>& matrix, const Scalings& scalings) {
  Array<double> sums = matrix.magnitudes_times(scalings.cols.data());
  std::ranges::transform(sums, scalings.rows, sums.begin(), std::multiplies());
  return infinity_norm(sums);
}

template <class T>
double scaled_one_norm(const SystemMatrix<T>& matrix, const Scalings& scalings) {
  return scaled_norm(matrix.adjoint(), {scalings.cols, scalings.rows});
}

/// For each row of M S.
template <class T>
Array<double> greatest_entries(const SystemMatrix<T>& matrix, const Weights& scaling) {
  return matrix.template reduce_rows<double>(
      [&](double greatest, Vertex, Vertex col, Wide<T> value) {
        return std::max(greatest, scalar::abs(value) * scaling[col]);
      });
}

/// A row with a zero diagonal is scaled to a greatest entry of 1 in the other rows' columns.
template <class T>
Weights unit_diagonal_scaling(const SystemMatrix<T>& matrix) {
  Weights scaling(matrix.n());
  std::ranges::transform(matrix.diagonal(), scaling.begin(), [](Wide<T> entry) {
    return entry == 0.0 ? 0 : 1 / std::sqrt(scalar::abs(entry));
  });
  if (std::ranges::find(scaling, 0) == scaling.end()) return scaling;
  const Array<double> greatest = greatest_entries(matrix, scaling);
  for (Index i = 0; i < matrix.n(); ++i) {
    if (scaling[i] == 0) scaling[i] = greatest[i] == 0 ? 1 : 1 / greatest[i];
  }
  return scaling;
}

/// Divides each weight by the root of its line's greatest scaled entry. Returns whether all of
/// those were within a factor of 4 of 1.
bool take_ruiz_step(Weights& weights, const Array<double>& greatest) {
  bool was_balanced = true;
  for (Index i = 0; i < std::ssize(weights); ++i) {
    const double entry = weights[i] * greatest[i];
    if (entry == 0) continue;
    was_balanced = was_balanced && entry > 0.25 && entry < 4;
    weights[i] /= std::sqrt(entry);
  }
  return was_balanced;
}

}  // namespace

/// A step halves the logarithm of that factor.
template <class T>
void balance(const SystemMatrix<T>& matrix, Weights& rows, Weights& cols) {
  constexpr int max_steps = 12;
  bool is_balanced = false;
  for (int step = 0; step < max_steps && !is_balanced; ++step) {
    const Array<double> in_rows = greatest_entries(matrix, cols);
    is_balanced = &rows == &cols || take_ruiz_step(cols, greatest_entries(matrix.adjoint(), rows));
    is_balanced = take_ruiz_step(rows, in_rows) && is_balanced;
  }
}

template <class T>
double rough_inverse_norm(const Solve<T>& solve, const Scalings& scalings, int threads) {
  const Index n = std::ssize(scalings.rows);
  Array<T> x(n);
  for_each_index(n, threads, [&](Index i) { x[i] = narrow<T>(probe_entry(i) / scalings.rows[i]); });
  solve({x.data(), n, 1, n});
  return scaled_length(x, scalings.cols);
}

template <class T>
double screen_inverse_norm(const Solves<T>& solves, const Scalings& scalings, double limit,
                           int threads) {
  const double rough = rough_inverse_norm(solves.plain, scalings, threads);
  return rough < 1e-6 * limit ? rough : estimate_inverse_norms(solves, {scalings}).front();
}

template <class T>
double screen_condition(const SystemMatrix<T>& matrix, const Solves<T>& solves,
                        const Scalings& scalings) {
  const double norm = scaled_one_norm(matrix, scalings);
  return norm * screen_inverse_norm(solves, scalings, 1 / (epsilon<T> * norm), matrix.threads);
}

/// An indefinite matrix has many equilibrations. The one that starts from the matrix as it is suits
/// tiny diagonal entries, such as a regularization's. The one that starts from a unit diagonal
/// undoes any scaling of the unknowns. The smaller of the two condition numbers is used.
template <class T>
Equilibration equilibrate(const SystemMatrix<T>& matrix, const Solves<T>& solves,
                          bool is_definite) {
  const auto starting_from = [&](Weights scaling) -> Equilibration {
    if (!is_definite) balance(matrix, scaling, scaling);
    const double condition = screen_condition(matrix, solves, scaling);
    return {std::move(scaling), condition};
  };
  if (is_definite) return starting_from(unit_diagonal_scaling(matrix));
  Equilibration first = starting_from(Weights(matrix.n(), 1));
  if (first.condition * epsilon<T> < 1e-6) return first;
  Equilibration second = starting_from(unit_diagonal_scaling(matrix));
  return std::move(second.condition < first.condition ? second : first);
}

template <class T>
Weights choose_scaling(const SystemMatrix<T>& matrix, const Solve<T>& solve, bool is_definite) {
  return is_definite ? unit_diagonal_scaling(matrix) : equilibrate<T>(matrix, solve, false).scaling;
}

template <class T>
Condition estimate_condition(const SystemMatrix<T>& matrix, const Solves<T>& solves,
                             const Scalings& scalings) {
  if (matrix.n() == 0) return {1, 1};
  const Weights ones(matrix.n(), 1);
  const std::vector<double> norms = estimate_inverse_norms(solves, {ones, scalings});
  return {scaled_one_norm(matrix, ones) * norms[0], scaled_one_norm(matrix, scalings) * norms[1]};
}

/// If E has an eigenvalue of 1 or more, the error stays at least z's component along its
/// eigenvector, which is below `converged` only with a probability of about `converged`.
template <class T>
FactorError measure_factor_error(const SystemMatrix<T>& matrix, const Solve<T>& solve,
                                 const Scalings& scalings) {
  constexpr double converged = 1e-6;
  constexpr double margin = 10;
  const Index n = matrix.n();
  const Weights& scaling = scalings.cols;
  Array<Wide<T>> error(n);
  for_each_index(n, matrix.threads, [&](Index i) { error[i] = probe_entry(i) * scaling[i]; });
  Array<T> correction(n);
  // error = E error, from the product M error.
  const auto refine = [&](const Array<Wide<T>>& residual) {
    std::ranges::transform(residual, correction.begin(), narrow<T>);
    solve({correction.data(), n, 1, n});
    for (Index i = 0; i < n; ++i) error[i] -= Wide<T>{correction[i]};
  };

  refine(matrix.times(error.data()));
  const double first_length = scaled_length(error, scaling);
  Array<Wide<T>> residual = matrix.times(error.data());
  Wide<T> trace{};    // Hutchinson's estimate, z' E z, whose spread is about |E z|
  double x_norm = 1;  // of the solution z - E z
  double r_norm = 0;
  for (Index i = 0; i < n; ++i) {
    trace += probe_entry(i) * error[i] / scaling[i];
    raise_to(x_norm, scalar::abs(error[i]) / scaling[i]);
    raise_to(r_norm, scalar::abs(residual[i]) * scalings.rows[i]);
  }

  FactorError found{.backward_error =
                        relative_error(r_norm, scaled_norm(matrix, scalings) * x_norm)};
  for (int steps = 1;; ++steps, residual = matrix.times(error.data())) {
    refine(residual);
    const double length = scaled_length(error, scaling);
    found.contraction = std::pow(relative_error(length, first_length), 1.0 / steps);
    if (length < converged || (steps >= 4 && !(found.contraction <= 0.5))) break;
  }
  found.log_determinant = margin * (std::abs(trace) + first_length + found.contraction);
  return found;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define YOKE_INSTANTIATE(T)                                                                    \
  template void balance(const SystemMatrix<T>&, Weights&, Weights&);                           \
  template Weights choose_scaling(const SystemMatrix<T>&, const Solve<T>&, bool);              \
  template double rough_inverse_norm(const Solve<T>&, const Scalings&, int);                   \
  template double screen_inverse_norm(const Solves<T>&, const Scalings&, double, int);         \
  template double screen_condition(const SystemMatrix<T>&, const Solves<T>&, const Scalings&); \
  template Equilibration equilibrate(const SystemMatrix<T>&, const Solves<T>&, bool);          \
  template Condition estimate_condition(const SystemMatrix<T>&, const Solves<T>&,              \
                                        const Scalings&);                                      \
  template FactorError measure_factor_error(const SystemMatrix<T>&, const Solve<T>&,           \
                                            const Scalings&);
// NOLINTEND(bugprone-macro-parentheses)
YOKE_FOR_EACH_SCALAR(YOKE_INSTANTIATE)
#undef YOKE_INSTANTIATE

}  // namespace yoke::sparse
