#pragma once

// From a contract to the terms and the grids that price it.

#include <string>

#include "pricing/terms.hpp"
#include "yoke/pricing.hpp"

namespace yoke::pricing {

/// Why the contract cannot be priced; empty if it can.
std::string fault_of(const Contract& contract);

/// The terms of a valid contract.
Terms terms_of(const Contract& contract, const PricingOptions& options);

/// The standard deviation of the log price at maturity.
double deviation_of(const Terms& terms);

/// An approximate bound on the present value of the contract's legs.
double size_of(const Terms& terms);

/// Measured from the spot, in log price. An American option is never exercised at a convex kink, so
/// an exercise boundary lies within this distance, even if the continuation region is too narrow
/// for a grid to resolve.
double distance_to_convex_kink(const Terms& terms);

/// Whether a sweep's uniform grid resolves the volatility, given the drift.
bool can_sweep(const Terms& terms);

/// The grid's half-width for a truncation error well below `tolerance` and below gamma's allowed
/// error.
double reach_for(const Terms& terms, double tolerance);

/// The price error from truncating the grid at `terms.reach`. More steps do not change it.
double truncation_error(const Terms& terms);

/// The steps of the coarsest sweep. Each further one has twice as many.
int first_steps(const Terms& terms);

int max_steps(const Terms& terms);

/// The factor by which doubling the steps divides the error.
double gain_of(const Terms& terms);

}  // namespace yoke::pricing
