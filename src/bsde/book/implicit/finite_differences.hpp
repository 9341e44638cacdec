#pragma once

// Implicit finite differences on a mesh that is fitted to the contract. A node costs twenty times
// what it does in a sweep, but any volatility and any distance from the exercise boundary will do.

#include "bsde/book/estimate.hpp"
#include "core/arithmetic.hpp"

namespace yoke::bsde::implicit {

/// Finds the figures of `goal` that `estimate` lacks, as far as `max_node_steps` on one mesh allow.
/// The maturity must be positive. Returns the node steps that it took.
Index complete(const Terms& terms, Goal goal, Estimate& estimate, double max_node_steps = 6e7);

}  // namespace yoke::bsde::implicit
