#pragma once

// An expectation is a sum over the grid, which is exact to all orders for a smooth function, but
// only second-order across the kink of max(d, 0). The Euler-Maclaurin correction terms can be added
// to the two nodes beside it, which restores the order of later sums.

#include <cmath>

#include "core/host_and_device.hpp"

namespace yoke::pricing {

struct KinkTerms {
  double left = 0;
  double right = 0;
};

/// Whether the cell from node j to the next holds a root of d, and has nodes on both sides.
YOKE_HOST_DEVICE bool has_kink(const double* d, int j, int nodes) {
  return j >= 1 && j + 2 < nodes && (d[j] < 0) != (d[j + 1] < 0);
}

/// What to add to max(d, 0) at both ends of such a cell.
YOKE_HOST_DEVICE KinkTerms kink_terms(const double* d, int j) {
  const double rise = d[j + 1] - d[j];
  const double per_rise = 1 / rise;
  // d'' / d', limited so that the root stays in the cell
  const double rough_bend = 0.5 * (d[j + 2] - d[j + 1] - d[j] + d[j - 1]) * per_rise;
  const double bend = rough_bend < -1 ? -1 : rough_bend > 1 ? 1 : rough_bend;
  const double secant_root = -d[j] * per_rise;
  const double root = secant_root * (1 + 0.5 * bend * (1 - secant_root));
  const double slope = 1 + bend * (root - 0.5);

  const double bernoulli2 = root * (root - 1) + 1.0 / 6;
  const double bernoulli3 = root * (root - 1) * (root - 0.5);
  const double mass = 0.5 * bernoulli2 * slope - bernoulli3 * bend * (1.0 / 6);
  const double right = mass * root - bernoulli3 * slope * (1.0 / 3);
  return {std::fabs(rise) * (mass - right), std::fabs(rise) * right};
}

}  // namespace yoke::pricing
