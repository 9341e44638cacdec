#include "sparse/numeric/refinement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/norms.hpp"
#include "yoke/error.hpp"

namespace yoke::sparse {
namespace {

template <class T>
class Refinement {
 public:
  Refinement(const Hermitian<T>& matrix, const Weights* scaling)
      : matrix_(matrix),
        n_(matrix.n()),
        scaling_(scaling),
        row_norms_(matrix.template reduce_rows<double>(
            [](double sum, Vertex, Wide<T> value) { return sum + std::abs(value); })) {
    if (scaling != nullptr) scaled_row_norms_ = matrix.magnitudes_times(scaling->data());
  }

  /// Improves one column for as long as each step at least halves its error, as LAPACK does. After
  /// growth the error need not fall at every step, so a few more steps are tried if it is still too
  /// large.
  Accuracy refine(const Solve<T>& solve, const std::vector<T>& b, std::vector<T>& best_x) {
    constexpr int max_steps = 50;
    constexpr int max_stalls = 4;
    Measure best = measure(b, best_x);
    std::vector<T> x;
    std::vector<T> correction;
    for (int step = 1, stalls = 0; best.error > 8 * epsilon<T> && step <= max_steps; ++step) {
      if (step == 1) x = best_x;
      correction.assign(residual_.begin(), residual_.end());
      solve({correction.data(), n_, 1, n_});
      std::ranges::transform(x, correction, x.begin(), std::plus());
      const Measure found = measure(b, x);
      stalls = found.error <= best.error / 2 ? 0 : stalls + 1;
      if (found.error < best.error) {
        best = found;
        best.accuracy.refinements = step;
        best_x = x;
      }
      if (stalls > (is_spoiled(best) ? max_stalls : 0)) break;
    }
    if (!is_spoiled(best)) return best.accuracy;
    throw NumericalError(fmt::format(
        "LDL' without pivoting is unstable on this matrix: growth in the factor leaves a backward "
        "error of {:.1e} despite refinement",
        best.error));
  }

 private:
  struct Measure {
    Accuracy accuracy;
    double error = 0;  ///< the larger of the scaled and unscaled row backward errors
  };

  /// A NaN comes from the right-hand side, and stays in its column.
  [[nodiscard]] bool is_spoiled(const Measure& measure) const {
    return scaling_ != nullptr && measure.error > 4096 * epsilon<T>;
  }

  /// Leaves the residual in `residual_`.
  Measure measure(const std::vector<T>& b, const std::vector<T>& x) {
    residual_ = matrix_.times(x.data());
    const double x_norm = infinity_norm(x);
    Accuracy found;
    double m_norm = 0;
    double b_norm = 0;
    double r_norm = 0;
    double scaled_b_norm = 0;
    double scaled_r_norm = 0;
    for (Index i = 0; i < n_; ++i) {
      residual_[i] = Wide<T>{b[i]} - residual_[i];
      const double r = std::abs(residual_[i]);
      const double given = std::abs(b[i]);
      raise_to(found.row_backward_error, relative_error(r, row_norms_[i] * x_norm + given));
      raise_to(m_norm, row_norms_[i]);
      raise_to(b_norm, given);
      raise_to(r_norm, r);
      raise_to(scaled_b_norm, relative_error(given, row_norms_[i]));
      raise_to(scaled_r_norm, relative_error(r, row_norms_[i]));
    }
    found.backward_error = relative_error(r_norm, m_norm * x_norm + b_norm);
    found.relative_residual = relative_error(r_norm, b_norm);
    raise_to(found.relative_residual, relative_error(scaled_r_norm, scaled_b_norm));

    Measure result{found, found.row_backward_error};
    if (scaling_ != nullptr) raise_to(result.error, scaled_backward_error(b, x));
    return result;
  }

  /// The row backward error of (S M S) (inverse(S) x) = S b.
  [[nodiscard]] double scaled_backward_error(const std::vector<T>& b,
                                             const std::vector<T>& x) const {
    double x_norm = 0;
    for (Index i = 0; i < n_; ++i) raise_to(x_norm, std::abs(x[i]) / (*scaling_)[i]);
    double worst = 0;
    for (Index i = 0; i < n_; ++i) {
      raise_to(worst, relative_error(std::abs(residual_[i]),
                                     scaled_row_norms_[i] * x_norm + std::abs(b[i])));
    }
    return worst;
  }

  const Hermitian<T>& matrix_;
  Index n_;
  const Weights* scaling_;
  Array<double> row_norms_;
  Array<double> scaled_row_norms_;
  Array<Wide<T>> residual_;
};

}  // namespace

template <class T>
Accuracy solve_and_refine(const Hermitian<T>& matrix, const Solve<T>& solve, MatrixView<T> b,
                          const Weights* scaling) {
  constexpr Index max_columns = 32;
  const Index n = b.rows;
  Refinement<T> refinement(matrix, scaling);
  Accuracy worst;
  std::vector<T> storage(n * std::min(b.cols, max_columns));
  std::vector<T> given(n);
  std::vector<T> x;
  for (Index first = 0; first < b.cols; first += max_columns) {
    const MatrixView<T> part = b.col_block({first, std::min(first + max_columns, b.cols)});
    const MatrixView<T> solutions{storage.data(), n, part.cols, n};
    for (Index r = 0; r < part.cols; ++r) {
      for (Index i = 0; i < n; ++i) solutions(i, r) = part(i, r);
    }
    solve(solutions);
    for (Index r = 0; r < part.cols; ++r) {
      for (Index i = 0; i < n; ++i) given[i] = part(i, r);
      x.assign(solutions.at(0, r), solutions.at(n, r));
      const Accuracy found = refinement.refine(solve, given, x);
      for (Index i = 0; i < n; ++i) part(i, r) = x[i];
      raise_to(worst.backward_error, found.backward_error);
      raise_to(worst.row_backward_error, found.row_backward_error);
      raise_to(worst.relative_residual, found.relative_residual);
      worst.refinements = std::max(worst.refinements, found.refinements);
    }
  }
  return worst;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define YOKE_INSTANTIATE(T)                                                               \
  template Accuracy solve_and_refine(const Hermitian<T>&, const Solve<T>&, MatrixView<T>, \
                                     const Weights*);
// NOLINTEND(bugprone-macro-parentheses)
YOKE_FOR_EACH_SCALAR(YOKE_INSTANTIATE)
#undef YOKE_INSTANTIATE

}  // namespace yoke::sparse
