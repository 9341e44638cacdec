#pragma once

#include "bsde/equation/equation.hpp"

namespace yoke::bsde {

/// With more, the regression sees the components only through reductions.
inline constexpr int max_separate_components = 10;

/// What the regression evaluates beside an equation's own formulas. A feature or a slope that is
/// not finite counts as 0.
struct DerivedFormulas {
  explicit DerivedFormulas(const Equation& equation);

  [[nodiscard]] int feature_count() const { return static_cast<int>(features.outputs.size()); }

  Formula coefficients;  ///< the drift and the volatility
  Formula tangent;       ///< the driver, and its slopes in y and in z
  /// The scalars of x that the solution is fitted to. The first is the terminal value. Then come
  /// the obstacle, the components if they are few, the reductions that the formulas take, the
  /// runners-up of each maximum or minimum, and smoother versions of a sum of many payoffs.
  Formula features;
  Formula gradient;         ///< of the sum of the features, each times its parameter
  Formula feature_changes;  ///< to first order, if x moves by z
};

}  // namespace yoke::bsde
