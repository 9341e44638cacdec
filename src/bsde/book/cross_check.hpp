#pragma once

#include <optional>
#include <span>

#include "device/context_state.hpp"
#include "yoke/pricing.hpp"

namespace yoke::bsde {

struct Disagreement {
  Index contract = 0;
  double other_price = 0;
};

/// Prices up to `samples` contracts from all over the book again: on the CPU, coarsely, and by the
/// method that `used` is not. Returns the first that differs by far more than the errors allow, or
/// any whose price is not finite.
std::optional<Disagreement> cross_check(ContextState& context, std::span<const Contract> book,
                                        std::span<const Quote> quotes, PricingOptions::Method used,
                                        Index samples);

}  // namespace yoke::bsde
