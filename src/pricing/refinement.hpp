#pragma once

// A GPU's schedule: each round makes the next sweep of every contract that still needs one.

#include <functional>
#include <span>

#include "device/context_state.hpp"
#include "pricing/grid_refinement.hpp"
#include "pricing/quotes.hpp"

namespace yoke::pricing {

/// A bound on the device memory that `refine_in_rounds` takes for a contract of so many periods.
Index refinement_bytes(Index periods = 0);

struct RoundOptions {
  double from = 0;  ///< the progress to report at the start
  double to = 1;
  SpareWork meanwhile;
  bool shares_long_sweeps = false;  ///< with the host, which is quicker at a few of them
  /// Gets the terms in the device's memory before any sweep, to inject a fault.
  std::function<void(Terms*)> tamper;
};

/// Refines each contract's grid until it is finished, and stores its estimate.
void refine_in_rounds(ContextState& context, device::Device& device, std::span<const Terms> book,
                      Goal goal, std::span<Estimate> found, const RoundOptions& options);

}  // namespace yoke::pricing
