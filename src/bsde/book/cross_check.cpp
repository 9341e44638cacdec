#include "bsde/book/cross_check.hpp"

#include <algorithm>
#include <cmath>

#include "bsde/book/pricer.hpp"

namespace yoke::bsde {

std::optional<Disagreement> cross_check(ContextState& context, std::span<const Contract> book,
                                        std::span<const Quote> quotes, PricingOptions::Method used,
                                        Index samples) {
  const Index count = std::ssize(book);
  for (Index k = 0; k < count; ++k) {
    if (!std::isfinite(quotes[k].price)) return Disagreement{k, NAN};
  }
  using Method = PricingOptions::Method;
  const Method other = used == Method::theta ? Method::binomial : Method::theta;
  const Index stride = ceil_div(count, samples) | 1;  // odd, in case the rows alternate
  for (Index k = 0; k < count; k += stride) {
    const bool is_digital = book[k].payoff == Contract::Payoff::digital_call ||
                            book[k].payoff == Contract::Payoff::digital_put;
    const double coarse = is_digital ? 1e-3 : 1e-4 * std::max(book[k].spot, book[k].strike);
    const Quote again =
        price_on(context, context.host(), book.subspan(k, 1), {coarse, other}).front();
    if (std::abs(again.price - quotes[k].price) > 5 * (coarse + again.error + quotes[k].error)) {
      return Disagreement{k, again.price};
    }
  }
  return std::nullopt;
}

}  // namespace yoke::bsde
