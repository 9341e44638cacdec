#include "pricing/implied.hpp"
#include "pricing/positions.hpp"
#include "pricing/pricer.hpp"
#include "yoke/pricing.hpp"

namespace yoke {

std::vector<Quote> price(Context& context, std::span<const Contract> book,
                         const PricingOptions& options) {
  return pricing::price(context.state(), book, options);
}

std::vector<ImpliedVolatility> implied_volatilities(Context& context,
                                                    std::span<const Contract> book,
                                                    std::span<const double> market_prices,
                                                    const PricingOptions& options) {
  return pricing::implied_volatilities(
      pricing::pricer_for(context.state(), book, options, pricing::prices_per_volatility), book,
      market_prices, options);
}

std::vector<Total> totals(std::span<const Contract> book, std::span<const Position> positions,
                          std::span<const Quote> quotes) {
  return pricing::totals(book, positions, quotes);
}

std::vector<Scenario> ladder(Context& context, std::span<const Contract> book,
                             std::span<const Position> positions, const Shocks& shocks,
                             const PricingOptions& options) {
  pricing::require_valid(shocks);
  const double times = real_product(shocks.spot.size(), shocks.volatility.size());
  return pricing::ladder(pricing::pricer_for(context.state(), book, options, times), book,
                         positions, shocks, options);
}

}  // namespace yoke
