#include "bsde/book/cross_check.hpp"

#include <algorithm>
#include <cmath>

#include "bsde/book/implicit/finite_differences.hpp"
#include "bsde/book/plan.hpp"
#include "bsde/book/pricer.hpp"
#include "core/parallel.hpp"

namespace yoke::bsde {
namespace {

constexpr double max_node_steps = 2e7;

/// The accuracy to which a price is confirmed.
double coarse_tolerance(const Terms& terms) {
  return (terms.claim.digital != 0 ? 5e-4 : 5e-5) * size_of(terms);
}

Figure by_sweeps(Terms terms) {
  const double tolerance = coarse_tolerance(terms);
  terms.reach = reach_for(terms, tolerance);
  Index node_steps = 0;
  return refine_on_cpu(cpu::vector_units().front(), terms, {tolerance, Wanted::price}, node_steps)
      .price;
}

/// A contract that is due now is worth its payoff, which is written out here a second time.
double payoff_of(const Contract& contract) {
  const double gain = contract.spot - contract.strike;
  const double sold = contract.weight2 * std::max(contract.spot - contract.strike2, 0.0);
  const std::array payoffs{std::max(gain, 0.0),   std::max(-gain, 0.0),
                           std::abs(gain),        std::max(gain, 0.0) - sold,
                           gain >= 0 ? 1.0 : 0.0, gain <= 0 ? 1.0 : 0.0};
  return payoffs[static_cast<int>(contract.payoff)];
}

bool has_second_method(const Contract& contract, const Quote& quote) {
  return quote.method != Quote::Method::finite_differences || can_sweep(terms_of(contract, {}));
}

Figure second_price(const Contract& contract, const Quote& quote) {
  if (contract.maturity == 0) return {payoff_of(contract), 0};
  const Terms terms = terms_of(contract, {});
  if (quote.method == Quote::Method::finite_differences) return by_sweeps(terms);
  Estimate estimate;
  implicit::complete(terms, {coarse_tolerance(terms), Wanted::price}, estimate, max_node_steps);
  return estimate.price;
}

}  // namespace

CrossCheck cross_check(ContextState& context, std::span<const Contract> book,
                       std::span<const Quote> quotes, Index samples) {
  CrossCheck check;
  std::vector<Index> candidates;
  for (Index k = 0; k < std::ssize(book); ++k) {
    if (std::isnan(quotes[k].price)) continue;
    (has_second_method(book[k], quotes[k]) ? candidates : check.unconfirmed).push_back(k);
  }
  const Index stride =
      ceil_div(std::ssize(candidates), samples) | 1;  // odd, in case rows alternate
  std::vector<Figure> others(ceil_div(std::ssize(candidates), stride));
  for_each_task(std::ssize(others), context.host().info().units, [&](Index sample, int) {
    const Index k = candidates[sample * stride];
    others[sample] = second_price(book[k], quotes[k]);
  });
  for (Index sample = 0; sample < std::ssize(others); ++sample) {
    const Index k = candidates[sample * stride];
    const auto [other, error] = others[sample];
    const double coarse = coarse_tolerance(terms_of(book[k], {}));
    if (!(error <= coarse)) {
      check.unconfirmed.push_back(k);
    } else if (std::abs(other - quotes[k].price) <= quotes[k].error + 2 * error + coarse) {
      ++check.confirmed;
    } else {
      check.contradictions.push_back({k, other});
    }
  }
  return check;
}

}  // namespace yoke::bsde
