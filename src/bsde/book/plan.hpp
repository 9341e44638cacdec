#pragma once

// From a contract to the terms and the grids that price it.

#include <string>

#include "bsde/book/terms.hpp"
#include "yoke/pricing.hpp"

namespace yoke::bsde {

/// Why the contract cannot be priced; empty if it can.
std::string fault_of(const Contract& contract);

/// The terms of a valid contract.
Terms terms_of(const Contract& contract, const PricingOptions& options);

/// The standard deviation of the log price at maturity.
double deviation_of(const Terms& terms);

/// About the most that the legs of the contract can be worth today.
double size_of(const Terms& terms);

/// From the spot, in log price. An American option is never exercised on such a kink, so an
/// exercise boundary lies no further away, even if it is held on too little for a grid to show.
double distance_to_convex_kink(const Terms& terms);

/// Whether a sweep's uniform grid resolves the volatility, beside the drift.
bool can_sweep(const Terms& terms);

/// The grid's reach for a truncation error well below `tolerance`, and below what gamma may have.
double reach_for(const Terms& terms, double tolerance);

/// What a price can lose because the grid ends at `terms.reach`. More steps do not change it.
double truncation_error(const Terms& terms);

/// The steps of the coarsest sweep. Each further one has twice as many.
int first_steps(const Terms& terms);

int most_steps(const Terms& terms);

/// The factor by which doubling the steps divides the error.
double gain_of(const Terms& terms);

}  // namespace yoke::bsde
