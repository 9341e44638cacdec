#include "bsde/equation/forward.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/arithmetic.hpp"
#include "yoke/error.hpp"

namespace yoke::bsde {
namespace {

/// Fills `root` with Cholesky's L and `hedge` with the inverse of L', by columns.
void factor_correlation(std::span<const double> matrix, Index n, double* root, double* hedge) {
  const Index stride = padded(static_cast<int>(n));
  for (Index j = 0; j < n; ++j) {
    double* const column = root + j * stride;
    for (Index i = j; i < n; ++i) {
      column[i] = matrix[j * n + i];
      if (std::abs(column[i] - (i == j ? 1 : matrix[i * n + j])) > 1e-9) {
        throw InputError("the correlation must be symmetric, with ones on its diagonal");
      }
    }
    for (Index k = 0; k < j; ++k) {
      for (Index i = j; i < n; ++i) column[i] -= root[k * stride + i] * root[k * stride + j];
    }
    if (column[j] < 1e-12) throw InputError("the correlation is not positive definite");
    const double pivot = std::sqrt(column[j]);
    for (Index i = j; i < n; ++i) column[i] /= pivot;
  }
  for (Index j = 0; j < n; ++j) {
    double* const column = hedge + j * stride;
    for (Index i = j; i >= 0; --i) {
      column[i] = i == j ? 1 : 0;
      for (Index k = i + 1; k <= j; ++k) column[i] -= root[i * stride + k] * column[k];
      column[i] /= root[i * stride + i];
    }
  }
}

}  // namespace

std::vector<double> parameters_of(const Equation& equation) {
  const Index n = equation.dimension;
  const Index stride = padded(equation.dimension);
  std::vector<double> parameters(stride * (equation.has_matrix() ? 3 + 2 * n : 3));
  std::ranges::copy(equation.x0, parameters.begin());
  std::ranges::copy(equation.drift, parameters.begin() + stride);
  std::ranges::copy(equation.volatility, parameters.begin() + 2 * stride);
  if (equation.has_matrix()) {
    factor_correlation(equation.correlation, n, &parameters[3 * stride],
                       &parameters[(3 + n) * stride]);
  }
  return parameters;
}

Forward forward_of(const Equation& equation, const double* parameters) {
  const int n = equation.dimension;
  const Index stride = padded(n);
  Forward forward{n,          equation.is_geometric, equation.horizon,
                  parameters, parameters + stride,   parameters + 2 * stride};
  if (equation.has_matrix()) {
    forward.correlate.columns = parameters + 3 * stride;
    forward.to_hedge.columns = parameters + (3 + n) * stride;
    return forward;
  }
  // With one value for all pairs, the matrix scales (1, ..., 1) by one factor and the rest by
  // another.
  const double along = std::sqrt(1 + (n - 1) * equation.correlation.front());
  const double across = std::sqrt(1 - equation.correlation.front());
  if (!(along * across > 1e-6)) {
    throw InputError(fmt::format("the correlation is {}; it must be above {:g} and below 1",
                                 equation.correlation.front(), -1.0 / (n - 1)));
  }
  forward.correlate = {across, (along - across) / n};
  forward.to_hedge = {1 / across, (1 / along - 1 / across) / n};
  return forward;
}

}  // namespace yoke::bsde
