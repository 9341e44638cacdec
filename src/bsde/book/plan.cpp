#include "bsde/book/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace yoke::bsde {
namespace {

using Payoff = Contract::Payoff;
using Exercise = Contract::Exercise;

constexpr double most_dates = 4000;
/// Both the drift that a grid must follow and the standard deviation of the log price widen it.
constexpr double most_deviations = 10;

double date_count(const Contract& contract) {
  return std::max(1.0, std::round(contract.maturity * contract.dates_per_year));
}

Claim claim_of(const Contract& contract) {
  const double strike = contract.strike;
  switch (contract.payoff) {
    case Payoff::call:
      return {.strike = strike, .calls = 1};
    case Payoff::put:
      return {.strike = strike, .puts = 1};
    case Payoff::straddle:
      return {.strike = strike, .calls = 1, .puts = 1};
    case Payoff::call_spread:
      return {
          .strike = strike, .strike2 = contract.strike2, .calls = 1, .calls2 = -contract.weight2};
    default:
      return {.strike = strike, .digital = contract.payoff == Payoff::digital_call ? 1.0 : -1.0};
  }
}

/// The sign of S dV/dS - V, if it has only one: the hedge of a call always borrows, and that of a
/// payoff which falls with the stock always lends.
int sign_of_cash(Payoff payoff) {
  if (payoff == Payoff::call) return 1;
  return payoff == Payoff::put || payoff == Payoff::digital_put ? -1 : 0;
}

/// The greatest rate at which the log price may move away from its node.
double slip_rate(const Terms& terms) {
  const double carry = terms.rule == Rule::gaussian ? 0 : terms.rate - terms.dividend;
  return std::abs(terms.half_spread) + std::abs(carry);
}

}  // namespace

std::string fault_of(const Contract& contract) {
  std::string fault;
  const auto require = [&](const char* name, double value, double least, double most) {
    if (!fault.empty() || (value >= least && value <= most)) return;
    fault = fmt::format("{} is {}; it must be from {:g} to {:g}", name, value, least, most);
  };
  require("spot", contract.spot, 1e-12, 1e12);
  require("strike", contract.strike, 1e-12, 1e12);
  require("maturity", contract.maturity, 0, 100);
  require("volatility", contract.volatility, 0, 100);
  const double most_rate = std::min(10.0, 20 / contract.maturity);
  require("rate", contract.rate, -most_rate, most_rate);
  require("borrow_rate", contract.borrow_rate.value_or(contract.rate), contract.rate, most_rate);
  require("dividend", contract.dividend, -most_rate, most_rate);
  if (contract.payoff == Payoff::call_spread) {
    require("strike2", contract.strike2, 1e-12, 1e12);
    require("weight2", contract.weight2, 0, 1e6);
  }
  if (contract.exercise == Exercise::bermudan) {
    require("dates_per_year", contract.dates_per_year, 1e-3, most_dates / contract.maturity);
  }
  return fault;
}

Terms terms_of(const Contract& contract, const PricingOptions& options) {
  const double half_spread = 0.5 * (contract.borrow_rate.value_or(contract.rate) - contract.rate);
  Terms terms{.claim = claim_of(contract),
              .spot = contract.spot,
              .maturity = contract.maturity,
              .volatility = contract.volatility,
              .rate = contract.rate + half_spread,
              .half_spread = contract.is_short ? -half_spread : half_spread,
              .dividend = contract.dividend};
  if (contract.exercise == Exercise::american) terms.dates = Terms::american;
  if (contract.exercise == Exercise::bermudan) terms.dates = static_cast<int>(date_count(contract));

  if (options.method == PricingOptions::Method::binomial) {
    terms.rule = Rule::binomial;
    return terms;
  }
  if (const int sign = sign_of_cash(contract.payoff); sign != 0) {
    terms.rate += sign * std::exchange(terms.half_spread, 0);
  }
  const bool is_convex = terms.claim.digital == 0 && terms.claim.calls2 == 0;
  if (terms.dates != 1 && !is_convex) terms.rule = Rule::gauss_hermite;
  return terms;
}

bool needs_no_grid(const Terms& terms) {
  return terms.maturity == 0 ||
         (terms.rule == Rule::gaussian && terms.dates == 1 && terms.half_spread == 0);
}

double resolvable_volatility(const Terms& terms) {
  const double root_time = std::sqrt(terms.maturity);
  // Below a deviation of 1e-5, differences between nodes are lost to rounding.
  const double least = std::max(slip_rate(terms) * root_time / most_deviations, 1e-5 / root_time);
  return std::min(std::max(terms.volatility, least), most_deviations / root_time);
}

double reach_for(const Terms& terms, double tolerance) {
  const double deviation = terms.volatility * std::sqrt(terms.maturity);
  const double scale = terms.claim.digital != 0 ? 1 : std::max(terms.spot, terms.claim.strike);
  const double tail = std::sqrt(2 * std::log(std::clamp(scale / tolerance, 1e4, 1e14)));
  // Paths that matter to a call end a further `deviation` above the median.
  return tail + deviation + slip_rate(terms) * terms.maturity / deviation;
}

int first_steps(const Terms& terms) {
  const double variance = terms.volatility * terms.volatility * terms.maturity;
  const auto steps_to_resolve = [&](double rate) {
    return 4 * rate * rate * terms.maturity * terms.maturity / variance;
  };
  double steps = std::max({terms.rule == Rule::gaussian ? 8.0 : 32.0, 4 * variance,
                           steps_to_resolve(slip_rate(terms))});
  if (terms.dates == Terms::american) {
    // The carry decides within a time of (volatility / carry)^2 whether exercise pays.
    steps = std::max(steps, std::min(512.0, steps_to_resolve(terms.rate - terms.dividend)));
  }
  const int dates = std::max(terms.dates, 1);
  if (terms.rule != Rule::gaussian) steps = std::max(steps, 4.0 * dates);
  return dates * static_cast<int>(std::ceil(steps / dates));
}

int most_steps(const Terms& terms) {
  return terms.rule == Rule::gaussian ? 1 << 15 : 1 << 17;
}

double gain_of(const Terms& terms) {
  // Exercise at every step makes a Bermudan option, which is of first order, as fixed grids are.
  if (terms.rule != Rule::gaussian || terms.dates == Terms::american) return 2;
  // After a kinked payoff the driver goes as the root of the time left, which costs half an order.
  return terms.half_spread == 0 ? 4 : std::sqrt(8.0);
}

}  // namespace yoke::bsde
