#pragma once

#include <algorithm>

#include "bsde/equation/driver_shape.hpp"
#include "device/context_state.hpp"

namespace yoke::bsde {

/// `yoke::solve_bsde`, which chooses the device and calls one of the three below.
BsdeSolution solve(ContextState& context, const Bsde& given, const BsdeOptions& options);

BsdeSolution solve_on_grid(ContextState& context, device::Device& device, const Equation& equation,
                           const BsdeOptions& options);

// The next two give an infinite error if they do not converge.

BsdeSolution solve_by_regression(ContextState& context, device::Device& device,
                                 const Equation& equation, const BsdeOptions& options,
                                 const Events& events, const DriverShape& shape);

BsdeSolution solve_by_picard(ContextState& context, device::Device& device,
                             const Equation& equation, const BsdeOptions& options);

/// For a solution that is exercised today: sets z0 from the obstacle's gradient.
void take_z_from_obstacle(const Equation& equation, BsdeSolution& solution);

/// The tolerance for a sampled value whose samples have this standard deviation.
inline double sampling_tolerance(const Equation& equation, const BsdeOptions& options, double value,
                                 double deviation) {
  if (options.tolerance > 0) return options.tolerance;
  return (equation.exercise_dates != 0 ? 1.5e-3 : 1e-3) *
         std::max({std::abs(value), 0.25 * deviation, 1e-9});
}

}  // namespace yoke::bsde
