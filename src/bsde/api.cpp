#include "bsde/book/pricer.hpp"
#include "bsde/equation/methods.hpp"
#include "yoke/bsde.hpp"
#include "yoke/pricing.hpp"

namespace yoke {

std::vector<Quote> price(Context& context, std::span<const Contract> book,
                         const PricingOptions& options) {
  return bsde::price(context.state(), book, options);
}

BsdeSolution solve_bsde(Context& context, const Bsde& equation, const BsdeOptions& options) {
  return bsde::solve(context.state(), equation, options);
}

}  // namespace yoke
