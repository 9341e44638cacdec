#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "core/arithmetic.hpp"

namespace yoke::bsde {

/// A sampled figure's error holds this many standard errors.
inline constexpr double standard_errors = 3;

/// The sums over independent samples of (y, z).
struct Tally {
  /// Adds a job of that many samples, given the sums of its chunks.
  void add(std::span<const double> sums, Index chunks, Index samples);

  [[nodiscard]] double mean() const { return sum / count; }
  [[nodiscard]] double variance() const { return std::max(0.0, squares / count - mean() * mean()); }
  [[nodiscard]] double standard_error() const { return std::sqrt(variance() / count); }

  /// How many samples carry the sum: n, if n are of one size and the rest are 0. By Berry and
  /// Esseen's theorem, the mean is near normal only if they are many.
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

/// The standard errors within which all that many components of z lie, as surely as y does.
inline double standard_errors_of_z(int dimension) {
  return std::sqrt(standard_errors * standard_errors + 2 * std::log(dimension));
}

}  // namespace yoke::bsde
