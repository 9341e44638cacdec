#include "pricing/pricer.hpp"
#include "yoke/pricing.hpp"

namespace yoke {

std::vector<Quote> price(Context& context, std::span<const Contract> book,
                         const PricingOptions& options) {
  return pricing::price(context.state(), book, options);
}

}  // namespace yoke
