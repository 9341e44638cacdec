#pragma once

#include <span>
#include <vector>

#include "bsde/sampling/job.hpp"
#include "device/context_state.hpp"

namespace yoke::bsde {

/// Fits each date of `policy`, whose discounts are set, to recorded paths, from the last backwards.
/// The result does not depend on the number of threads.
void fit_policy(ContextState& context, std::span<const float> records, std::span<Date> policy);

}  // namespace yoke::bsde
