#pragma once

// A GPU's schedule: each round makes the next sweep of every contract that still needs one.

#include <functional>
#include <span>
#include <vector>

#include "bsde/book/ladder.hpp"
#include "device/context_state.hpp"

namespace yoke::bsde {

/// The device memory that `refine_in_rounds` takes for each contract.
double refinement_bytes();

/// Climbs each contract's ladder until it is finished. Progress goes from `from` to `to`.
/// `tamper` gets the terms in the device's memory before any sweep, to inject a fault.
std::vector<Limit> refine_in_rounds(ContextState& context, device::Device& device,
                                    std::span<const Terms> book, double tolerance, double from,
                                    double to, const std::function<void(Terms*)>& tamper = {});

}  // namespace yoke::bsde
