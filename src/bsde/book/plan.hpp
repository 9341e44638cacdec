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

/// Whether the first step, which is in closed form, can be the only one.
bool needs_no_grid(const Terms& terms);

/// The nearest volatility that a grid of `most_nodes` can resolve.
double resolvable_volatility(const Terms& terms);

/// The grid's reach for an error well below `tolerance`.
double reach_for(const Terms& terms, double tolerance);

/// The steps of the coarsest sweep. Each further one has twice as many.
int first_steps(const Terms& terms);

int most_steps(const Terms& terms);

/// The factor by which doubling the steps divides the error.
double gain_of(const Terms& terms);

}  // namespace yoke::bsde
