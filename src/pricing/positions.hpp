#pragma once

#include "pricing/pricer.hpp"

namespace yoke::pricing {

/// `yoke::totals`.
std::vector<Total> totals(std::span<const Contract> book, std::span<const Position> positions,
                          std::span<const Quote> quotes);

/// Throws `InputError` unless there are shocks of both kinds, and a stock can take each.
void require_valid(const Shocks& shocks);

/// `yoke::ladder`, for valid shocks. A contract that is not valid counts as one without a price.
std::vector<Scenario> ladder(const Pricer& pricer, std::span<const Contract> book,
                             std::span<const Position> positions, const Shocks& shocks,
                             const PricingOptions& options);

}  // namespace yoke::pricing
