#include "dense/scaling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "dense/kernels.hpp"
#include "dense/precision.hpp"
#include "yoke/error.hpp"

namespace yoke::lu {
namespace {

/// Maxima within this factor of each other count as even.
constexpr double max_spread = 16;

template <class T>
Scaling identity(MatrixView<T> a) {
  return {std::vector<double>(a.rows, 1), std::vector<double>(a.cols, 1)};
}

/// Divides by the maxima to that power. A line of zeros stays, and no scaling overflows.
template <class T>
void divide(std::vector<double>& scaling, const std::vector<double>& maxima, double power) {
  for (std::size_t k = 0; k < scaling.size(); ++k) {
    if (maxima[k] > 0)
      scaling[k] =
          std::min(scaling[k] / std::pow(maxima[k], power), is_single<T> ? 0x1p120 : 0x1p1000);
  }
}

bool are_even(const std::vector<double>& row_maxima, const std::vector<double>& col_maxima) {
  const double least = std::min(std::ranges::min(row_maxima), std::ranges::min(col_maxima));
  return std::ranges::max(row_maxima) <= max_spread * least;
}

double norm_from(const std::vector<double>& row_sums, const std::vector<double>& col_sums) {
  return std::sqrt(std::ranges::max(row_sums)) * std::sqrt(std::ranges::max(col_sums));
}

}  // namespace

Index LineSizes::first_not_finite() const {
  Index k = 0;
  while (k < std::ssize(sums) && !std::isnan(sums[k]) && std::isfinite(maxima[k])) ++k;
  return k;
}

void MatrixSizes::require_finite(std::string_view name) const {
  if (const Index row = rows.first_not_finite(); row < std::ssize(rows.sums)) {
    throw InputError(fmt::format("{} has NaN or infinity in row {} (counted from 0)", name, row));
  }
}

template <class T>
Measurer<T>::Measurer(ContextState& context, device::Device& device, Index rows, Index cols,
                      const Progress& progress)
    : context_(context),
      device_(device),
      progress_(progress),
      workspace_(device, 3 * (rows + cols)) {}

template <class T>
bool Measurer<T>::is_finite(ConstView<T> a) {
  return measure(a).rows.first_not_finite() == a.rows;
}

template <class T>
void Measurer<T>::require_finite(ConstView<T> a, std::string_view name) {
  measure(a).require_finite(name);
}

template <class T>
std::vector<Scaling> Measurer<T>::equilibrations(ConstView<T> a, std::string_view name) {
  Scaling as_given = identity(a);
  const MatrixSizes norms = measure(a, as_given);
  norms.require_finite(name);
  as_given.norm = norm_from(norms.rows.sums, norms.cols.sums);
  constexpr double range = is_single<T> ? 0x1p60 : 0x1p500;
  const bool is_moderate = as_given.norm > 1 / range && as_given.norm < range;
  if (is_moderate && are_even(norms.rows.maxima, norms.cols.maxima)) return {as_given};

  // These undo a scaling of the rows, of the columns, and of both alike.
  Scaling by_rows = as_given;
  Scaling by_cols = as_given;
  Scaling by_both = as_given;
  divide<T>(by_rows.rows, norms.rows.maxima, 1);
  divide<T>(by_cols.cols, norms.cols.maxima, 1);
  divide<T>(by_both.rows, norms.rows.maxima, 0.5);
  divide<T>(by_both.cols, norms.cols.maxima, 0.5);
  return {balance(a, by_rows), balance(a, by_cols), balance(a, by_both)};
}

/// Ruiz's iteration. A step halves the logarithm of the maxima.
template <class T>
Scaling Measurer<T>::balance(ConstView<T> a, Scaling scaling) {
  constexpr int max_steps = 12;
  for (int step = 1;; ++step) {
    const auto [rows, cols] = measure(a, scaling);
    scaling.norm = norm_from(rows.sums, cols.sums);
    if (step == max_steps || are_even(rows.maxima, cols.maxima)) return scaling;
    divide<T>(scaling.rows, rows.maxima, 0.5);
    divide<T>(scaling.cols, cols.maxima, 0.5);
  }
}

template <class T>
MatrixSizes Measurer<T>::measure(ConstView<T> a) {
  return measure(a, identity(a));
}

/// One copy goes each way, of the scalings, the maxima and the sums, each for rows and then
/// columns.
template <class T>
MatrixSizes Measurer<T>::measure(ConstView<T> a, const Scaling& scaling) {
  const Index lines = a.rows + a.cols;
  std::vector<double> host(3 * lines);
  std::ranges::copy(scaling.cols, std::ranges::copy(scaling.rows, host.begin()).out);
  double* const there = workspace_.data();
  const auto norms_from = [&](Index first) {
    return LineNorms{there + first, there + lines + first, there + 2 * lines + first};
  };
  device::Queue& queue = device_.queue(device::Priority::high);
  queue.copy(device::Copy::array(host.data(), there, 3 * lines));
  kernels_for<T>(device_).measure(queue, a, norms_from(0), norms_from(a.rows));
  queue.copy(device::Copy::array(there + lines, host.data() + lines, 2 * lines));
  context_.finish(device_, queue, progress_);

  const auto lines_from = [&](Index first, Index count) {
    const auto maxima = host.begin() + lines + first;
    return LineSizes{{maxima, maxima + count}, {maxima + lines, maxima + lines + count}};
  };
  return {lines_from(0, a.rows), lines_from(a.rows, a.cols)};
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define YOKE_INSTANTIATE(T) template class Measurer<T>;
// NOLINTEND(bugprone-macro-parentheses)
YOKE_FOR_EACH_BLAS_SCALAR(YOKE_INSTANTIATE)
#undef YOKE_INSTANTIATE

}  // namespace yoke::lu
