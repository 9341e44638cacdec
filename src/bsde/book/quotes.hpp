#pragma once

#include <functional>
#include <span>
#include <vector>

#include "bsde/book/ladder.hpp"
#include "yoke/pricing.hpp"

namespace yoke::bsde {

/// Climbs the ladder of each contract. That is `share` of all the work that the quotes take.
using Refine = std::function<std::vector<Limit>(std::span<const Terms> book, double share)>;

/// All of pricing but the sweeps: closed forms, bounds and Greeks.
std::vector<Quote> quotes_for(std::span<const Contract> book, const PricingOptions& options,
                              const Refine& refine, int threads);

}  // namespace yoke::bsde
