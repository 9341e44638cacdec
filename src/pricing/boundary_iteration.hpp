#pragma once

#include "pricing/estimate.hpp"

namespace yoke::pricing {

/// Whether the contract is a plain American call or put with one exercise boundary, which the
/// iteration's polynomials can follow.
bool can_iterate_boundary(const Terms& terms);

/// All figures but vega and rho, from the integral equation of the exercise boundary. Their errors
/// are their changes from one level of nodes to the next.
Estimate iterate_boundary(const Terms& terms, Goal goal);

}  // namespace yoke::pricing
