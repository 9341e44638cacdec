#pragma once

// Polynomials through the nodes of a uniform grid.

#include <cstddef>

#include "pricing/terms.hpp"

namespace yoke::pricing {

/// The polynomial in log price through `count` values that lie `stride` nodes apart, at `position`
/// nodes from the first. It is in Newton's form.
template <int count>
YOKE_HOST_DEVICE Jet interpolate(const double* values, int stride, double position,
                                 double spacing) {
  double differences[count];
  for (int k = 0; k < count; ++k) differences[k] = values[std::ptrdiff_t{k} * stride];
  for (int order = 1; order < count; ++order) {
    for (int k = count - 1; k >= order; --k)
      differences[k] = (differences[k] - differences[k - 1]) * (1.0 / order);
  }
  position /= stride;
  spacing *= stride;
  Jet jet;
  for (int k = count - 1; k >= 0; --k) {
    jet.curve = jet.curve * (position - k) + 2 * jet.slope;
    jet.slope = jet.slope * (position - k) + jet.value;
    jet.value = jet.value * (position - k) + differences[k];
  }
  return {jet.value, jet.slope / spacing, (jet.curve / spacing - jet.slope) / spacing};
}

/// Where to read a row: a log price x lies at the position `origin + x * per_spacing`.
struct Resampling {
  static constexpr int points = 6;

  const double* values;
  double origin;
  double per_spacing;
  double last;  ///< the position beyond which the value is taken to be constant
};

/// The nodes between which a value is smooth. They are integers, and may lie far outside the grid.
struct SmoothRange {
  double low = -1e18;
  double high = 1e18;

  /// Keeps the part on `side` of a node, 1 or -1.
  YOKE_HOST_DEVICE void cut(double node, int side) {
    if (side > 0 && node > low) low = node;
    if (side < 0 && node < high) high = node;
  }

  /// The start nearest to `first` of a stencil that spans `width` cells.
  [[nodiscard]] YOKE_HOST_DEVICE double fit(double first, int width) const {
    return first < low ? low : first > high - width ? high - width : first;
  }
};

}  // namespace yoke::pricing
