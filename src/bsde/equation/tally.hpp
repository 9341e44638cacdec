#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "core/arithmetic.hpp"

namespace yoke::bsde {

/// A sampled result's reported error is this many standard errors.
inline constexpr double standard_errors = 3;

/// The sums over independent samples of (y, z).
struct Tally {
  /// Adds a job of that many samples, given the sums of its chunks.
  void add(std::span<const double> sums, Index chunks, Index samples, Index batch);

  /// Adds a sample of y, unless it is not finite.
  void add(double y) {
    if (!std::isfinite(y)) return;
    count += 1;
    sum += y;
    squares += y * y;
    cubes += y * y * std::abs(y);
  }

  [[nodiscard]] double mean() const { return sum / count; }
  [[nodiscard]] double variance() const { return std::max(0.0, squares / count - mean() * mean()); }
  [[nodiscard]] double standard_error() const { return std::sqrt(variance() / count); }

  /// The effective sample size: n, if n samples are equal in size and the rest are 0. By the
  /// Berry-Esseen theorem, the mean is nearly normal only if this is large.
  [[nodiscard]] double effective_count() const {
    return cubes > 0 ? std::pow(squares / cubes, 2) * squares : count;
  }

  double count = 0;
  double sum = 0;
  double squares = 0;
  double cubes = 0;  ///< of the magnitudes
  std::vector<double> z;
  std::vector<double> z_variance;  ///< of each sum in `z`
};

/// The number of standard errors that bounds all `dimension` components of z at once, with the same
/// confidence as for y.
inline double standard_errors_of_z(int dimension) {
  return std::sqrt(standard_errors * standard_errors + 2 * std::log(dimension));
}

}  // namespace yoke::bsde
