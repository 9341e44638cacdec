#pragma once

#include <vector>

#include "bsde/equation/events.hpp"

namespace yoke::bsde {

/// f = income + growth * y + dot(tilt, z)
struct LinearDriver {
  double income = 0;
  double growth = 0;
  std::vector<double> tilt;
};

/// Throws `InputError` if the equation's driver does not have that form.
LinearDriver linear_driver(const Equation& equation, const Events& events);

}  // namespace yoke::bsde
