#pragma once

// Today's figures, from the last grid of a sweep.

#include "pricing/kink.hpp"
#include "pricing/regrid.hpp"

namespace yoke::pricing {

/// Within this many nodes of an exercise boundary, exercising only at the time steps perturbs the
/// value. That error is not a power of the step, so extrapolation does not detect it.
inline constexpr int boundary_layer = 4;

struct NearestBoundary {
  float clearance = SweepResult::max_clearance;  ///< in nodes from the spot
  int held_side = 0;                             ///< 1 if the option is held above it, -1 if below
  int first_held = 0;                            ///< the node beside it there, from the middle one
};

/// Whether exercise ends in cell j because the payoff peaks or jumps there, or at the barrier, all
/// of which the grid resolves. The gain then falls in proportion to the distance; at a free
/// boundary, to its square.
YOKE_HOST_DEVICE bool ends_on_anchor(const Terms& terms, const Grid& grid, const double* gain,
                                     int j) {
  const int exercised = gain[j] < 0 ? j + 1 : j;
  const int away = gain[j] < 0 ? -1 : 1;
  const bool is_pinned = exercised == grid.anchor_node || exercised == grid.barrier_node;
  return terms.rule != Rule::gaussian && is_pinned &&
         (terms.claim.digital != 0 || gain[exercised + away] < 0.42 * gain[exercised + 2 * away]);
}

/// The root of `gain` nearest to the spot, one step from today. A root has no effect beyond the
/// barrier, or beyond an anchor on which the option is exercised.
YOKE_HOST_DEVICE NearestBoundary nearest_boundary(const Terms& terms, const Grid& grid,
                                                  const double* gain) {
  const bool drifts = terms.rule == Rule::gaussian;
  const double spot_node = grid.spot_node - (drifts ? 0.5 : 0);
  const int middle = grid.nodes / 2;
  SmoothRange range;
  range.cut(grid.barrier_node, -terms.barrier.side);
  if (!drifts && grid.anchor_node >= 0 && grid.anchor_node < grid.nodes &&
      gain[static_cast<int>(grid.anchor_node)] >= 0) {
    range.cut(grid.anchor_node, spot_node >= grid.anchor_node ? 1 : -1);
  }
  NearestBoundary nearest;
  for (int j = middle - SweepResult::max_clearance; j < middle + SweepResult::max_clearance; ++j) {
    if (j < range.low || j >= range.high || !has_kink(gain, j, grid.nodes)) continue;
    const auto distance = static_cast<float>(std::fabs(j + 0.5 - spot_node));
    if (distance >= nearest.clearance || ends_on_anchor(terms, grid, gain, j)) continue;
    nearest = gain[j] < 0 ? NearestBoundary{distance, -1, j - middle}
                          : NearestBoundary{distance, 1, j + 1 - middle};
  }
  return nearest;
}

/// The value of holding, extrapolated to the spot from beyond the boundary's layer. Returns whether
/// there is room for that.
YOKE_HOST_DEVICE bool extrapolate_held(const Terms& terms, const Grid& grid, const double* values,
                                       const NearestBoundary& boundary, Jet& jet) {
  constexpr int stride = 2;
  constexpr int width = 4 * stride;
  const int side = boundary.held_side;
  const int nearest =
      grid.nodes / 2 + boundary.first_held + side * (terms.rule == Rule::gaussian ? 4 : 1);
  const int first = side > 0 ? nearest : nearest - width;
  const SmoothRange range = smooth_range(terms, grid, false, grid.spot_node);
  if (first < 0 || first + width >= grid.nodes || range.fit(first, width) != first) return false;
  jet = interpolate<5>(values + first, stride, grid.spot_node - first, grid.spacing);

  // A second derivative extrapolates badly, so it comes from the equation. Theta is zero on the
  // boundary, and grows in proportion to the slope's excess over the payoff's.
  const Jet middle = interpolate<5>(values + first, stride, 2 * stride, grid.spacing);
  const double price = terms.spot * std::exp((first + 2 * stride - grid.spot_node) * grid.spacing);
  const double share =
      (jet.slope - terms.claim.at(terms.spot).slope) / (middle.slope - terms.claim.at(price).slope);
  if (!(std::fabs(share) < 2)) return false;
  const double volatility = terms.period(0).volatility;
  jet.curve +=
      2 * (theta_of(terms, jet) - share * theta_of(terms, middle)) / (volatility * volatility);
  return true;
}

template <int points>
YOKE_HOST_DEVICE Jet jet_at_spot(const Terms& terms, const Grid& grid, const double* values) {
  const int middle = grid.nodes / 2;
  // A binomial grid is two interleaved, independent trees; read the one that contains the anchor.
  const int stride = terms.rule == Rule::binomial ? 2 : 1;
  const int width = (points - 1) * stride;
  const double centred = middle - 0.5 * width + std::fmod(grid.anchor_node - middle, 1.0 * stride);
  const double first =
      smooth_range(terms, grid, terms.barrier.knocks_in, grid.spot_node).fit(centred, width);
  return interpolate<points>(values + static_cast<int>(first), stride, grid.spot_node - first,
                             grid.spacing);
}

/// `values` are today's, if the option is not exercised today.
YOKE_HOST_DEVICE SweepResult read_out(const Terms& terms, const Task& task, const Grid& grid,
                                      const double* values, const NearestBoundary& boundary) {
  SweepResult result{{}, boundary.clearance};
  if (task.zoom > 0 && boundary.clearance < boundary_layer &&
      extrapolate_held(terms, grid, values, boundary, result.jet)) {
    result.held_side = boundary.held_side;
    return result;
  }
  // Beside a kink the stencil is one-sided, and needs more points for gamma.
  result.jet = terms.rule == Rule::gauss_hermite ? jet_at_spot<7>(terms, grid, values)
                                                 : jet_at_spot<5>(terms, grid, values);
  return result;
}

}  // namespace yoke::pricing
