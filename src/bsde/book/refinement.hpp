#pragma once

// A GPU's schedule: each round makes the next sweep of every contract that still needs one.

#include <functional>
#include <span>
#include <vector>

#include "bsde/book/grid_refinement.hpp"
#include "device/context_state.hpp"

namespace yoke::bsde {

/// The device memory that `refine_in_rounds` takes for each contract.
double refinement_bytes();

/// Refines each contract's grid until it is finished. Progress goes from `from` to `to`.
/// `tamper` gets the terms in the device's memory before any sweep, to inject a fault.
std::vector<Estimate> refine_in_rounds(ContextState& context, device::Device& device,
                                       std::span<const Terms> book, Goal goal, double from,
                                       double to, const std::function<void(Terms*)>& tamper = {});

}  // namespace yoke::bsde
