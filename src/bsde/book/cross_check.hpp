#pragma once

#include <span>
#include <vector>

#include "device/context_state.hpp"
#include "yoke/pricing.hpp"

namespace yoke::bsde {

struct Contradiction {
  Index contract = 0;
  double other_price = 0;
};

struct CrossCheck {
  Index confirmed = 0;
  /// Contracts on which no second method converges: those of the sample, and any others that only
  /// finite differences can price.
  std::vector<Index> unconfirmed;
  std::vector<Contradiction> contradictions;
};

/// Prices up to `samples` contracts from all over the book again, on the CPU and coarsely: by
/// finite differences, or by the theta scheme if those gave the price. Quotes without a price are
/// left out.
CrossCheck cross_check(ContextState& context, std::span<const Contract> book,
                       std::span<const Quote> quotes, Index samples);

}  // namespace yoke::bsde
