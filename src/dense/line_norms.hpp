#pragma once

namespace yoke::lu {

/// The magnitudes of a scaled matrix, by its rows or by its columns. Each array has an entry for
/// each of them.
struct LineNorms {
  const double* scaling;
  double* maxima;  ///< they leave out NaN
  double* sums;
};

}  // namespace yoke::lu
