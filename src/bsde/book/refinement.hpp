#pragma once

// A GPU's schedule: each round makes the next sweep of every contract that still needs one.

#include <span>
#include <vector>

#include "bsde/book/ladder.hpp"
#include "device/context_state.hpp"

namespace yoke::bsde {

/// The device memory that `refine_in_rounds` takes for each contract.
double refinement_bytes();

/// Climbs each contract's ladder until it is finished. Progress goes from `from` to `to`.
std::vector<Limit> refine_in_rounds(ContextState& context, device::Device& device,
                                    std::span<const Terms> book, double tolerance, double from,
                                    double to);

}  // namespace yoke::bsde
