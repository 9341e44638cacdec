#pragma once

// What a grid must resolve in an equation of one dimension. A position w is that of the Brownian
// motion, in standard deviations at the horizon.

#include <string>

#include "bsde/equation/events.hpp"

namespace yoke::bsde {

/// The coarsest grid has at least this many steps.
inline constexpr int min_grid_steps = 16;

struct Survey {
  Events events;
  /// The grid must reach this far on either side.
  double reach = 0;
  /// Pieces in w on which the value at the horizon is smooth.
  std::vector<Piece> terminal;
  /// A bound on what no grid can show of singularities, and of spikes in y.
  double omitted = 0;
  /// The driver or the obstacle has a corner, so a result depends on where the nodes fall on it.
  bool has_corner = false;
  /// The most that American exercise loses by missing the best time by half of the longest step.
  /// Grids whose steps are halved can all miss it by the same time, and so agree on a wrong value.
  double timing_loss = 0;
  /// With fewer steps than this, the nodes could miss a spike.
  double min_steps = 0;
  /// That spike, for a message.
  std::string spike;
};

/// Throws `NumericalError` for a heavy tail or a singularity, and `InputError` if the driver's
/// slope in z is too great.
Survey survey_equation(const Equation& equation);

/// A function against w at time t, with the y and z of `state`.
Section in_space(const Equation& equation, Function function, State state, double t);

/// X at time t and position w.
inline double x_at(const Equation& equation, double t, double w) {
  return equation.moved(
      0, equation.drift[0] * t + equation.volatility[0] * std::sqrt(equation.horizon) * w);
}

/// Sets x to the values in `from` after a move.
inline void move_nodes(const Equation& equation, std::span<const double> from, double move,
                       std::span<double> x) {
  const double factor = equation.is_geometric ? std::exp(move) : 1;
  const double shift = equation.is_geometric ? 0 : move;
  for (std::size_t j = 0; j < from.size(); ++j) x[j] = from[j] * factor + shift;
}

}  // namespace yoke::bsde
