#pragma once

// The exercise boundary B of an American put with a strike of 1, by the fixed-point iteration of
// Andersen, Lake and Offengenden (2016), and Kim's integral for the premium of early exercise.

#include <array>

#include "pricing/terms.hpp"

namespace yoke::pricing::cpu {

/// It must have one boundary: a rate above zero, or of zero with a yield below that.
struct UnitPut {
  double maturity = 0;
  double volatility = 0;
  double rate = 0;
  double yield = 0;
};

struct ExerciseBoundary {
  static constexpr int levels = 3;
  static constexpr int max_nodes = 32;

  int level = -1;        ///< each has twice the nodes of the one before
  double log_limit = 0;  ///< ln B at maturity
  double log_today = 0;  ///< ln B today
  double change = 0;     ///< in ln B, by the last iteration, in the mean
  double change_today = 0;
  /// ln(B at maturity / B), at Chebyshev's extrema in the square root of the time left
  alignas(64) std::array<double, max_nodes> depths{};
};

/// Moves to the next level, and iterates until the change is below `enough`, or stops shrinking.
void refine_boundary(const UnitPut& put, double enough, ExerciseBoundary& boundary);

/// The American price less the European, at a spot above the boundary.
Jet exercise_premium(const UnitPut& put, const ExerciseBoundary& boundary, double log_spot);

}  // namespace yoke::pricing::cpu
