#include "dense/verification.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/norms.hpp"
#include "core/stopwatch.hpp"
#include "dense/kernels.hpp"
#include "yoke/error.hpp"

namespace yoke::lu {
namespace {

using device::Copy;

constexpr double epsilon = std::numeric_limits<double>::epsilon();

/// Half the digits. An error below this passes without a condition estimate.
constexpr double small_error = 0x1p-26;

/// The error that growth may leave.
constexpr double growth_tolerance = 1e-6;

/// The random vectors of a condition estimate. With these it is good to within a factor of 2.
constexpr Index samples = 16;

/// The magnitudes of the scaled matrix's pivots.
std::vector<double> scaled_pivots(std::vector<double> diagonal, const Scaling& scaling,
                                  std::span<const double> origins) {
  for (std::size_t k = 0; k < diagonal.size(); ++k) {
    diagonal[k] =
        scaling.rows[static_cast<Index>(origins[k])] * std::abs(diagonal[k]) * scaling.cols[k];
  }
  return diagonal;
}

}  // namespace

Verification::Verification(ContextState& context, device::Device& device, Matrix a)
    : context_(context),
      device_(device),
      a_(a),
      workspace_(device, samples * a.rows),
      measurer_(context, device, a.rows, a.rows, {"factor", 0}),
      scalings_(measurer_.equilibrations(a, "the matrix")) {
  const Index n = a.rows;
  const Index count = std::ssize(scalings_);
  products_.resize(n * count);
  for (Index k = 0; k < n * count; ++k) {
    products_[k] = -probe_entry(k % n) * scalings_[k / n].cols[k % n];
  }
  const Matrix minus_x{workspace_.data(), n, count, n};
  const Matrix b{minus_x.at(0, count), n, count, n};
  device::Queue& queue = device.queue(device::Priority::high);
  queue.copy(Copy::array(products_.data(), minus_x.data, n * count));
  queue.fill(b.data, 0, n * count * sizeof(double));
  kernels_for(device).subtract_product(queue, a, minus_x, b);
  queue.copy(Copy::array(b.data, products_.data(), n * count));
  context.finish(device, queue, {"factor", 0});
}

double Verification::workspace_bytes(Index n) {
  return real_product(samples, n, sizeof(double)) + Measurer::workspace_bytes(n, n);
}

void Verification::check(std::span<const double> origins) {
  const std::vector<double> diagonal = nonzero_diagonal(context_, device_, a_, {"factor", 1});
  // A BLAS solves with the pivots' reciprocals.
  if (std::ranges::any_of(diagonal, [](double u) { return std::fpclassify(u) == FP_SUBNORMAL; })) {
    throw NumericalError("a pivot is below 2e-308, where doubles lose digits; scale the matrix up");
  }
  std::vector<double> errors(scalings_.size());
  for (Index k = 0; k < std::ssize(errors); ++k) errors[k] = forward_error(k, origins);
  if (infinity_norm(errors) <= small_error) return;

  // Use the smallest condition number of all the scalings.
  std::vector<double> conditions(scalings_.size());
  std::ranges::transform(scalings_, conditions.begin(), [&](const Scaling& scaling) {
    return estimate_condition(scaling, origins);
  });
  const Index best = std::ranges::min_element(conditions) - conditions.begin();
  const double condition = conditions[best];
  const bool is_singular = condition * epsilon > 1;
  // The first scaling keeps closest to the caller's units for x, so it counts too if it is sound.
  const auto is_accurate = [&](Index k) {
    return errors[k] <= std::max(growth_tolerance, 100 * epsilon * conditions[k]);
  };
  if (!is_singular && is_accurate(best) && (is_accurate(0) || conditions[0] > 1 / small_error))
    return;

  // Growth spoils the estimate of the condition too.
  const std::vector<double> pivots = scaled_pivots(diagonal, scalings_[best], origins);
  if (is_singular && infinity_norm(pivots) * small_error <= scalings_[best].norm) {
    const Index smallest = std::ranges::min_element(pivots) - pivots.begin();
    throw SingularMatrixError(
        fmt::format("the matrix is singular to working precision: its condition number is about "
                    "{:.0e} even after scaling. The smallest pivot is {} (counted from 0)",
                    condition, smallest),
        smallest);
  }
  throw NumericalError(
      "LU with partial pivoting is unstable on this matrix: growth has spoiled the factors. If its "
      "rows differ much in size, scale them alike");
}

double Verification::forward_error(Index scaling, std::span<const double> origins) {
  const Index n = a_.rows;
  const std::vector<double> x = solve(std::span(products_).subspan(scaling * n, n), origins);
  double error = 0;
  for (Index i = 0; i < n; ++i) {
    raise_to(error, std::abs(x[i] / scalings_[scaling].cols[i] - probe_entry(i)));
  }
  return error;
}

/// The mean of |inverse(H) z|^2 is the square of the inverse's Frobenius norm.
double Verification::estimate_condition(const Scaling& scaling, std::span<const double> origins) {
  const Index n = a_.rows;
  std::vector<double> z(n * samples);
  for (Index k = 0; k < n * samples; ++k) z[k] = probe_entry(k) / scaling.rows[k % n];
  const std::vector<double> x = solve(z, origins);
  double squares = 0;
  for (Index k = 0; k < n * samples; ++k) {
    squares += std::norm(scaling.norm * x[k] / scaling.cols[k % n]);
  }
  return std::isnan(squares) ? HUGE_VAL : std::sqrt(squares / samples);
}

std::vector<double> Verification::solve(std::span<const double> b,
                                        std::span<const double> origins) {
  const Stopwatch clock;
  const Index n = a_.rows;
  std::vector<double> x(b.size());
  for (Index k = 0; k < std::ssize(x); ++k)
    x[k] = b[k - k % n + static_cast<Index>(origins[k % n])];
  const Matrix there{workspace_.data(), n, std::ssize(x) / n, n};
  Kernels& kernels = kernels_for(device_);
  device::Queue& queue = device_.queue(device::Priority::high);
  queue.copy(Copy::array(x.data(), there.data, std::ssize(x)));
  kernels.solve_triangular(queue, Triangle::unit_lower, a_, there);
  kernels.solve_triangular(queue, Triangle::upper, a_, there);
  queue.copy(Copy::array(there.data, x.data(), std::ssize(x)));
  context_.finish(device_, queue, {"factor", 1});
  context_.ledger().add({.name = "verification",
                         .device = device_.info().id(),
                         .calls = 1,
                         .seconds = clock.seconds(),
                         .flops = real_product(2, n, x.size())});
  return x;
}

std::vector<double> nonzero_diagonal(ContextState& context, device::Device& device, Matrix factors,
                                     const Progress& progress) {
  const Index n = factors.rows;
  std::vector<double> diagonal(n);
  device::Queue& queue = device.queue(device::Priority::high);
  queue.copy(Copy::matrix(Matrix{factors.data, 1, n, factors.stride + 1},
                          Matrix{diagonal.data(), 1, n, 1}));
  context.finish(device, queue, progress);
  const auto zero = std::ranges::find(diagonal, 0.0);
  if (zero != diagonal.end()) throw SingularMatrixError(zero - diagonal.begin());
  return diagonal;
}

}  // namespace yoke::lu
