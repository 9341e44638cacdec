#include "dense/verification.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/norms.hpp"
#include "core/stopwatch.hpp"
#include "dense/kernels.hpp"
#include "dense/precision.hpp"
#include "yoke/error.hpp"

namespace yoke::lu {
namespace {

using device::Copy;

/// Half the digits. An error below this passes without a condition estimate.
template <class T>
constexpr double half_digits = is_single<T> ? 0x1p-12 : 0x1p-26;

/// The error that growth may leave.
template <class T>
constexpr double growth_tolerance = is_single<T> ? 1e-3 : 1e-6;

/// The random vectors of a condition estimate. With these it is good to within a factor of 2.
constexpr Index samples = 16;

/// The magnitudes of the scaled matrix's pivots.
template <class T>
std::vector<double> scaled_pivots(const std::vector<T>& diagonal, const Scaling& scaling,
                                  std::span<const double> origins) {
  std::vector<double> pivots(diagonal.size());
  for (std::size_t k = 0; k < pivots.size(); ++k) {
    pivots[k] =
        scaling.rows[static_cast<Index>(origins[k])] * modulus(diagonal[k]) * scaling.cols[k];
  }
  return pivots;
}

}  // namespace

template <class T>
Verification<T>::Verification(ContextState& context, device::Device& device, MatrixView<T> a)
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
    products_[k] = static_cast<Real<T>>(-probe_entry(k % n) * scalings_[k / n].cols[k % n]);
  }
  const MatrixView<T> minus_x{workspace_.data(), n, count, n};
  const MatrixView<T> b{minus_x.at(0, count), n, count, n};
  device::Queue& queue = device.queue(device::Priority::high);
  queue.copy(Copy::array(products_.data(), minus_x.data, n * count));
  queue.fill(b.data, 0, n * count * sizeof(T));
  kernels_for<T>(device).subtract_product(queue, a, minus_x, b);
  queue.copy(Copy::array(b.data, products_.data(), n * count));
  context.finish(device, queue, {"factor", 0});
}

template <class T>
double Verification<T>::workspace_bytes(Index n) {
  return real_product(samples, n, sizeof(T)) + Measurer<T>::workspace_bytes(n, n);
}

template <class T>
void Verification<T>::check(std::span<const double> origins) {
  const std::vector<T> diagonal = nonzero_diagonal(context_, device_, a_, {"factor", 1});
  // Triangular solves multiply by the pivots' reciprocals.
  constexpr double least_normal = std::numeric_limits<Real<T>>::min();
  if (std::ranges::any_of(diagonal, [](T u) { return modulus(u) < least_normal; })) {
    throw NumericalError(
        fmt::format("a pivot is below {:.0e}, where numbers lose digits; scale the matrix up",
                    std::numeric_limits<Real<T>>::min()));
  }
  std::vector<double> errors(scalings_.size());
  for (Index k = 0; k < std::ssize(errors); ++k) errors[k] = forward_error(k, origins);
  if (infinity_norm(errors) <= half_digits<T>) return;

  // Use the smallest condition number of all the scalings.
  std::vector<double> conditions(scalings_.size());
  std::ranges::transform(scalings_, conditions.begin(), [&](const Scaling& scaling) {
    return estimate_condition(scaling, origins);
  });
  const Index best = std::ranges::min_element(conditions) - conditions.begin();
  const double condition = conditions[best];
  const bool is_singular = condition * epsilon<T> > 1;
  // The first scaling keeps closest to the caller's units for x, so it counts too if it is sound.
  const auto is_accurate = [&](Index k) {
    return errors[k] <= std::max(growth_tolerance<T>, 100 * epsilon<T> * conditions[k]);
  };
  if (!is_singular && is_accurate(best) && (is_accurate(0) || conditions[0] > 1 / half_digits<T>))
    return;

  // Growth spoils the estimate of the condition too.
  const std::vector<double> pivots = scaled_pivots(diagonal, scalings_[best], origins);
  if (is_singular && infinity_norm(pivots) * half_digits<T> <= scalings_[best].norm) {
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

template <class T>
double Verification<T>::inverse_error(std::span<const double> origins) {
  double least = HUGE_VAL;
  for (Index k = 0; k < std::ssize(scalings_); ++k) {
    const double rounding = epsilon<T> * estimate_condition(scalings_[k], origins);
    least = std::min(least, rounding + forward_error(k, origins));
  }
  return least;
}

template <class T>
double Verification<T>::forward_error(Index scaling, std::span<const double> origins) {
  const Index n = a_.rows;
  const std::vector<T> x = solve(std::span(products_).subspan(scaling * n, n), origins);
  double error = 0;
  for (Index i = 0; i < n; ++i) {
    raise_to(error, std::abs(Wide<T>{x[i]} / scalings_[scaling].cols[i] - probe_entry(i)));
  }
  return error;
}

/// The mean of |inverse(H) z|^2 is the square of the inverse's Frobenius norm.
template <class T>
double Verification<T>::estimate_condition(const Scaling& scaling,
                                           std::span<const double> origins) {
  const Index n = a_.rows;
  std::vector<T> z(n * samples);
  for (Index k = 0; k < n * samples; ++k)
    z[k] = static_cast<Real<T>>(probe_entry(k) / scaling.rows[k % n]);
  const std::vector<T> x = solve(z, origins);
  double squares = 0;
  for (Index k = 0; k < n * samples; ++k) {
    squares += std::norm(scaling.norm * Wide<T>{x[k]} / scaling.cols[k % n]);
  }
  return std::isnan(squares) ? HUGE_VAL : std::sqrt(squares / samples);
}

template <class T>
std::vector<T> Verification<T>::solve(std::span<const T> b, std::span<const double> origins) {
  const Stopwatch clock;
  const Index n = a_.rows;
  std::vector<T> x(b.size());
  for (Index k = 0; k < std::ssize(x); ++k)
    x[k] = b[k - k % n + static_cast<Index>(origins[k % n])];
  const MatrixView<T> there{workspace_.data(), n, std::ssize(x) / n, n};
  BasicKernels<T>& kernels = kernels_for<T>(device_);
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
                         .flops = real_product(2 * flops_factor<T>, n, x.size())});
  return x;
}

template <class T>
std::vector<T> nonzero_diagonal(ContextState& context, device::Device& device,
                                MatrixView<T> factors, const Progress& progress) {
  const Index n = factors.rows;
  std::vector<T> diagonal(n);
  device::Queue& queue = device.queue(device::Priority::high);
  queue.copy(Copy::matrix(MatrixView<T>{factors.data, 1, n, factors.stride + 1},
                          MatrixView<T>{diagonal.data(), 1, n, 1}));
  context.finish(device, queue, progress);
  const auto zero = std::ranges::find(diagonal, T{0});
  if (zero != diagonal.end()) throw SingularMatrixError(zero - diagonal.begin());
  return diagonal;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define YOKE_INSTANTIATE(T)                                                               \
  template class Verification<T>;                                                         \
  template std::vector<T> nonzero_diagonal(ContextState&, device::Device&, MatrixView<T>, \
                                           const Progress&);
// NOLINTEND(bugprone-macro-parentheses)
YOKE_FOR_EACH_BLAS_SCALAR(YOKE_INSTANTIATE)
#undef YOKE_INSTANTIATE

}  // namespace yoke::lu
