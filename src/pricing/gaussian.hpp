#pragma once

// An expectation over one step is a sum over nodes that lie one standard deviation apart. That
// needs no interpolation, and is exact to about exp(-2 pi^2) = 3e-9 of a function's finest detail.
//
// The grids of odd times lie half a spacing above those of even times. A stationary kink therefore
// alternates in phase relative to the nodes, and most of its quadrature error cancels.

#include "core/host_and_device.hpp"

namespace yoke::pricing {

/// Node j of time n sums nodes j + n % 2 + k - 6 of time n + 1, for each tap k.
inline constexpr int gaussian_taps = 12;

/// Nodes per standard deviation: almost 1, tuned so that the weights have the exact variance.
inline constexpr double gaussian_density = 1.0000000945907561;

/// The distance that tap k spans, in spacings.
YOKE_HOST_DEVICE double gaussian_distance(int k) {
  return k - 5.5;
}

/// exp(-distance^2 / 2), scaled to add up to 1.
YOKE_HOST_DEVICE double gaussian_weight(int k) {
  constexpr double weights[] = {0.3520653288361949,    0.12951759642809946,
                                0.017528300596722137,  0.0008726827001814754,
                                1.598374120096938e-05, 1.0769760105923036e-07};
  return weights[k < 6 ? 5 - k : k - 6];
}

}  // namespace yoke::pricing
