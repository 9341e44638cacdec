#pragma once

#include "pricing/pricer.hpp"

namespace yoke::pricing {

/// About how many prices the search for one volatility takes.
inline constexpr double prices_per_volatility = 8;

/// `yoke::implied_volatilities`, for valid contracts. All searches advance together, so each round
/// is one book for `pricer`.
std::vector<ImpliedVolatility> implied_volatilities(const Pricer& pricer,
                                                    std::span<const Contract> book,
                                                    std::span<const double> market_prices,
                                                    const PricingOptions& options);

}  // namespace yoke::pricing
