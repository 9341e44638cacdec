#pragma once

#include <cmath>
#include <cstdint>

#include "core/arithmetic.hpp"
#include "core/host_and_device.hpp"

namespace yoke::sparse {

/// Vectors of doubles to floats and back, on the host and in kernels. A float's range would not
/// hold every right-hand side and its residuals, so each vector is in a unit of its own.
struct Conversion {
  enum class Direction : std::uint8_t { to_floats, to_doubles };

  double* doubles;  ///< both by columns, with no gaps
  float* floats;
  double* largest;  ///< each column's greatest magnitude, which is found on the way to floats
  Index rows;
  Index cols;
  Direction direction = Direction::to_floats;

  /// Converts every `step`th entry of a column from `first` up to `end`.
  YOKE_HOST_DEVICE void convert(Index col, Index first, Index end, Index step = 1) const {
    const double unit = largest[col] > 1e-300 ? largest[col] : 1e-300;
    const double reciprocal = 1 / unit;
    double* const wide = doubles + col * rows;
    float* const narrow = floats + col * rows;
    if (direction == Direction::to_floats) {
      for (Index k = first; k < end; k += step)
        narrow[k] = static_cast<float>(wide[k] * reciprocal);
    } else {
      for (Index k = first; k < end; k += step) wide[k] = double{narrow[k]} * unit;
    }
  }
};

}  // namespace yoke::sparse
