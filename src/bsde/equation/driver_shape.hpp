#pragma once

// How a driver depends on y and z, which decides the method.

#include "bsde/equation/events.hpp"

namespace yoke::bsde {

/// Found along lines through typical states, with points on both sides of every kink and jump.
struct DriverShape {
  DriverShape(const Equation& equation, const Events& events);

  /// In y and z, at every t and x. This is proved from the formula.
  bool is_affine = false;
  bool is_convex = true;
  bool is_concave = true;
  bool has_spike = false;  ///< in y or z

  double growth = 0;  ///< the typical slope in y
  /// The Lipschitz constant that is left without the linear part, over the whole horizon. Picard's
  /// iteration needs it to be below about 1.
  double strength = 0;
};

/// The values that Y can take: of either sign, or by the comparison theorem of only one.
Interval range_of_y(const Equation& equation);

/// The driver without the branches that Y cannot reach. So a CVA on an option is linear.
Formula reachable_driver(const Equation& equation);

/// An equation with the same y0 and z0, whose driver is that of `equation` less `growth` y, and
/// less its term in z if that is linear with constant coefficients. The first becomes a discount,
/// and the second a drift.
Equation without_linear_part(const Equation& equation, double growth);

}  // namespace yoke::bsde
