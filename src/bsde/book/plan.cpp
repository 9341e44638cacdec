#include "bsde/book/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <numbers>
#include <utility>

namespace yoke::bsde {
namespace {

using Payoff = Contract::Payoff;
using Exercise = Contract::Exercise;

constexpr double most_dates = 4000;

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

/// The sign of S dV/dS - V, if it has only one. The hedge of a call always borrows, and that of a
/// payoff which falls with the stock always lends. An American digital call that is exercised at
/// its first passage t is worth S / K E[exp(-q t)] with the stock as numeraire, so V / S rises with
/// S if q >= 0.
int sign_of_cash(const Contract& contract) {
  if (contract.payoff == Payoff::put || contract.payoff == Payoff::digital_put) return -1;
  const bool is_one_touch = contract.payoff == Payoff::digital_call &&
                            contract.exercise == Exercise::american && contract.rate >= 0;
  return contract.payoff == Payoff::call || (is_one_touch && contract.dividend >= 0) ? 1 : 0;
}

/// Merton's condition: a call or a put is held to maturity if waiting costs neither interest nor
/// dividends.
bool is_never_exercised_early(const Terms& terms) {
  if (!terms.claim.is_convex() || terms.half_spread != 0) return false;
  const bool holds_calls = terms.dividend <= 0 && terms.rate >= terms.dividend;
  const bool holds_puts = terms.rate <= 0 && terms.dividend >= terms.rate;
  return (terms.claim.calls == 0 || holds_calls) && (terms.claim.puts == 0 || holds_puts);
}

/// The steps in which a drift at `rate` moves the log price by half a standard deviation each.
double steps_to_resolve(const Terms& terms, double rate) {
  return 4 * rate * rate * terms.maturity / (terms.volatility * terms.volatility);
}

/// How wrong the ends of a grid can be, which keep their last values.
double error_at_ends(const Terms& terms) {
  const double spread = std::abs(terms.half_spread);
  const double decay = (std::abs(terms.rate) + std::abs(terms.dividend) + spread) * terms.maturity;
  return size_of(terms) * std::min(1.0, decay + 0.1 * deviation_of(terms));
}

/// The greatest rate at which the log price may move away from its node.
double slip_rate(const Terms& terms) {
  const double carry = terms.rule == Rule::gaussian ? 0 : terms.rate - terms.dividend;
  return std::abs(terms.half_spread) + std::abs(carry);
}

/// The greatest drift that the steps must resolve. Whether an American option is exercised is
/// decided within a time of (volatility / carry)^2.
double fastest_rate(const Terms& terms) {
  const double carry = terms.dates == Terms::american ? terms.rate - terms.dividend : 0;
  return std::max(slip_rate(terms), std::abs(carry));
}

/// The reach that drift takes up. Paths that matter to a call end a deviation above the median.
double reach_of_drift(const Terms& terms) {
  return deviation_of(terms) + slip_rate(terms) * terms.maturity / deviation_of(terms);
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
    Terms on_a_tree = terms;
    on_a_tree.rule = Rule::binomial;
    if (can_sweep(on_a_tree)) return on_a_tree;
  }
  if (const int sign = sign_of_cash(contract); sign != 0 && half_spread != 0) {
    const bool borrows = sign * std::exchange(terms.half_spread, 0) > 0;
    terms.rate = borrows ? *contract.borrow_rate : contract.rate;
  }
  if (is_never_exercised_early(terms)) terms.dates = 1;
  if (terms.dates != 1 && !terms.claim.is_convex()) terms.rule = Rule::gauss_hermite;
  return terms;
}

double deviation_of(const Terms& terms) {
  return terms.volatility * std::sqrt(terms.maturity);
}

double size_of(const Terms& terms) {
  const double spread = std::abs(terms.half_spread);
  const double cash_growth = std::exp(std::max(0.0, spread - terms.rate) * terms.maturity);
  if (terms.claim.digital != 0) return cash_growth;
  const double stock = terms.spot * std::exp(std::max(0.0, -terms.dividend) * terms.maturity);
  const double strike = terms.claim.puts * terms.claim.strike * cash_growth;
  return std::max(1.0, -terms.claim.calls2) * std::max(terms.claim.calls * stock, strike);
}

double distance_to_convex_kink(const Terms& terms) {
  const bool is_cancelled = terms.claim.strike2 == terms.claim.strike && terms.claim.calls2 <= -1;
  if (terms.claim.digital != 0 || is_cancelled) return std::numeric_limits<double>::infinity();
  return std::abs(std::log(terms.spot / terms.claim.strike));
}

bool can_sweep(const Terms& terms) {
  // Below this range differences between nodes are lost to rounding, and above it the grid is too
  // wide.
  const double deviation = deviation_of(terms);
  return deviation >= 1e-4 && deviation <= 10 &&
         steps_to_resolve(terms, fastest_rate(terms)) <= 1024;
}

double reach_for(const Terms& terms, double tolerance) {
  const double deviation = std::min(deviation_of(terms), 1.0);
  const double for_gamma = 2e-5 * size_of(terms) * deviation * std::min(100 * deviation, 1.0);
  const double odds =
      std::clamp(10 * error_at_ends(terms) / std::min(tolerance, for_gamma), 1e4, 1e16);
  return std::sqrt(2 * std::log(odds)) + reach_of_drift(terms);
}

double truncation_error(const Terms& terms) {
  // By reflection, the chance that a path reaches either end
  const double chance = 2 * std::erfc((terms.reach - reach_of_drift(terms)) / std::numbers::sqrt2);
  return chance * error_at_ends(terms);
}

int first_steps(const Terms& terms) {
  const double variance = terms.volatility * terms.volatility * terms.maturity;
  double steps = std::max({terms.rule == Rule::gaussian ? 8.0 : 32.0, 4 * variance,
                           steps_to_resolve(terms, fastest_rate(terms))});
  const int dates = std::max(terms.dates, 1);
  if (terms.rule != Rule::gaussian) steps = std::max(steps, 4.0 * dates);
  return dates * static_cast<int>(std::ceil(steps / dates));
}

int most_steps(const Terms& terms) {
  if (terms.rule == Rule::gaussian) return 1 << 16;
  return terms.rule == Rule::gauss_hermite && terms.dates > 1 ? 1 << 19 : 1 << 17;
}

double gain_of(const Terms& terms) {
  // Exercise at every step makes a Bermudan option, which is of first order, as fixed grids are.
  if (terms.rule != Rule::gaussian || terms.dates == Terms::american) return 2;
  // After a kinked payoff the driver goes as the root of the time left, which costs half an order.
  return terms.half_spread == 0 ? 4 : std::sqrt(8.0);
}

}  // namespace yoke::bsde
