#include "pricing/cross_check.hpp"

#include <algorithm>
#include <cmath>

#include "core/parallel.hpp"
#include "pricing/implicit/finite_differences.hpp"
#include "pricing/plan.hpp"
#include "pricing/pricer.hpp"

namespace yoke::pricing {
namespace {

constexpr double max_node_steps = 2e7;

/// The accuracy to which a price is confirmed.
double coarse_tolerance(const Terms& terms) {
  return (terms.claim.digital != 0 ? 5e-4 : 5e-5) * size_of(terms);
}

Figure by_sweeps(Terms terms, Schedule& schedule) {
  const double tolerance = coarse_tolerance(terms);
  plan_sweeps(terms, tolerance, schedule);
  double node_steps = 0;
  return refine_on_cpu(cpu::vector_units().front(), terms, {tolerance, Wanted::price}, node_steps)
      .price;
}

/// A contract that expires now is worth its payoff, implemented here independently of the pricer.
double payoff_of(const Contract& contract) {
  const double gain = contract.spot - contract.strike;
  const double sold = contract.weight2 * std::max(contract.spot - contract.strike2, 0.0);
  const std::array payoffs{std::max(gain, 0.0),   std::max(-gain, 0.0),
                           std::abs(gain),        std::max(gain, 0.0) - sold,
                           gain >= 0 ? 1.0 : 0.0, gain <= 0 ? 1.0 : 0.0};
  return payoffs[static_cast<int>(contract.payoff)];
}

bool has_second_method(const Contract& contract, const Quote& quote) {
  Schedule schedule;
  return quote.method != Quote::Method::finite_differences ||
         can_sweep(terms_of(contract, {}, schedule));
}

struct SecondPrice {
  Figure price;
  double tolerance = 0;
};

SecondPrice second_price(const Contract& contract, const Quote& quote) {
  Schedule schedule;
  const Terms terms = terms_of(contract, {}, schedule);
  const double tolerance = coarse_tolerance(terms);
  const Barrier& barrier = terms.barrier;
  if (barrier.is_touched_at(contract.spot) || (contract.maturity == 0 && barrier.knocks_in))
    return {{contract.rebate, 0}, tolerance};
  if (contract.maturity == 0) return {{payoff_of(contract), 0}, tolerance};
  Estimate estimate;
  if (quote.method == Quote::Method::finite_differences) {
    estimate.price = by_sweeps(terms, schedule);
  } else {
    implicit::complete(terms, {tolerance, Wanted::price, true}, estimate, max_node_steps);
  }
  if (terms.lists_today) estimate.price.value = std::max(estimate.price.value, payoff_of(contract));
  return {estimate.price, tolerance};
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
  std::vector<SecondPrice> others(ceil_div(std::ssize(candidates), stride));
  for_each_task(std::ssize(others), context.host().info().units, [&](Index sample, int) {
    const Index k = candidates[sample * stride];
    others[sample] = second_price(book[k], quotes[k]);
  });
  for (Index sample = 0; sample < std::ssize(others); ++sample) {
    const Index k = candidates[sample * stride];
    const auto [other, error] = others[sample].price;
    const double coarse = others[sample].tolerance;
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

}  // namespace yoke::pricing
