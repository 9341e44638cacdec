#pragma once

// From a contract to the terms and the grids that price it.

#include <algorithm>
#include <memory>
#include <string>

#include "pricing/terms.hpp"
#include "yoke/pricing.hpp"

namespace yoke::pricing {

/// Why the contract cannot be priced; empty if it can.
std::string fault_of(const Contract& contract);

/// Whether it has no market, barrier or listed date.
inline bool is_plain(const Contract& contract) {
  return !contract.market && contract.barrier_type == Contract::BarrierType::none &&
         contract.exercise_dates.empty();
}

/// The contract once its stock has jumped by the share `shock`. A barrier that was touched before
/// the jump stays so.
Contract with_shocked_spot(Contract contract, double shock);

/// Holds what a contract's `Terms` point to.
struct Schedule {
  std::unique_ptr<Period[]> periods;
  std::unique_ptr<Stage[]> stages;
};

/// The terms of a valid contract.
Terms terms_of(const Contract& contract, const PricingOptions& options, Schedule& schedule);

/// Completes the terms for sweeps to that tolerance, which `can_sweep` must allow.
void plan_sweeps(Terms& terms, double tolerance, Schedule& schedule);

/// The greatest `measure(period)`.
template <class Measure>
double greatest(const Terms& terms, Measure measure) {
  double found = measure(terms.period(0));
  for (int k = 1; k < terms.period_count; ++k) found = std::max(found, measure(terms.periods[k]));
  return found;
}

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

/// The price error from truncating the grid at `terms.reach`. More steps do not change it.
double truncation_error(const Terms& terms);

int max_steps(const Terms& terms);

/// The factor by which doubling the steps divides the error.
double gain_of(const Terms& terms);

}  // namespace yoke::pricing
