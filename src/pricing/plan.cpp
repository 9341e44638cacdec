#include "pricing/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <numbers>
#include <utility>

#include "pricing/grid.hpp"
#include "pricing/market.hpp"
#include "pricing/stages.hpp"

namespace yoke::pricing {
namespace {

using Payoff = Contract::Payoff;
using Exercise = Contract::Exercise;
using BarrierType = Contract::BarrierType;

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

/// A knock-in that has touched its barrier has none.
Barrier barrier_of(const Contract& contract) {
  const BarrierType type = contract.barrier_type;
  if (type == BarrierType::none) return {};
  const Barrier barrier{contract.barrier, contract.rebate,
                        type == BarrierType::up_and_out || type == BarrierType::up_and_in ? 1 : -1,
                        type == BarrierType::down_and_in || type == BarrierType::up_and_in};
  return barrier.knocks_in && barrier.is_touched_at(contract.spot) ? Barrier() : barrier;
}

/// The sign of S dV/dS - V, if it has only one. The hedge of a call always borrows, and that of a
/// payoff which falls with the stock always lends. An American digital call that is exercised at
/// its first passage t is worth S / K E[exp(-q t)] with the stock as numeraire, so V / S rises with
/// S if q >= 0.
int sign_of_cash(const Terms& terms) {
  const Claim& claim = terms.claim;
  if (terms.barrier.side != 0) return 0;
  if (claim.digital < 0 || (claim.puts != 0 && claim.calls == 0)) return -1;
  const bool is_one_touch = claim.digital > 0 && terms.dates == Terms::american &&
                            terms.is_plain() && terms.rate >= std::abs(terms.half_spread);
  const bool is_call = claim.is_convex() && claim.puts == 0;
  return is_call || (is_one_touch && terms.dividend >= 0) ? 1 : 0;
}

/// Merton's condition: between cash dividends, a call or a put is held if waiting costs neither
/// interest nor yield.
bool is_held_between_dividends(const Terms& terms) {
  if (!terms.claim.is_convex() || terms.half_spread != 0 || terms.barrier.knocks_out())
    return false;
  const auto cost = [&](const Period& period) {
    const double carry = period.rate - period.dividend;
    return std::max(terms.claim.calls * std::max(period.dividend, -carry),
                    terms.claim.puts * std::max(period.rate, carry));
  };
  return greatest(terms, cost) <= 0;
}

template <class T>
std::unique_ptr<T[]> copy_of(const std::vector<T>& items) {
  auto copy = std::make_unique<T[]>(items.size());
  std::ranges::copy(items, copy.get());
  return copy;
}

/// Sets the means of the coefficients, and a Bermudan option's count of dates.
void take_periods(Terms& terms, const Contract& contract, Schedule& schedule) {
  std::vector<Period> periods = periods_of(contract);
  Accrual whole;
  for (Period& period : periods) {
    if (contract.is_short) period.half_spread = -period.half_spread;
    whole.add(period, period.length);
    if (terms.dates != Terms::american) terms.dates += period.end.is_exercise_date ? 1 : 0;
  }
  const Period& first = periods.front();
  const bool is_constant = periods.size() == 1;
  terms.volatility = is_constant ? first.volatility : std::sqrt(whole.variance / terms.maturity);
  terms.rate = is_constant ? first.rate : whole.interest / terms.maturity;
  terms.half_spread = is_constant ? first.half_spread : whole.charge / terms.maturity;
  terms.dividend = is_constant ? first.dividend : whole.yield / terms.maturity;
  if (is_constant && !first.end.happens()) return;
  schedule.periods = copy_of(periods);
  terms.periods = schedule.periods.get();
  terms.period_count = static_cast<int>(periods.size());
}

/// Removes the second rate and the early exercise, where they cannot matter.
void simplify(Terms& terms, std::span<Period> periods) {
  if (const int sign = sign_of_cash(terms); sign != 0) {
    terms.rate += sign * std::exchange(terms.half_spread, 0);
    for (Period& period : periods) period.rate += sign * std::exchange(period.half_spread, 0);
  }
  if (!is_held_between_dividends(terms)) return;
  const bool has_reason = terms.claim.calls != 0 && cash_dividends(terms) > 0;
  terms.dates = 1;
  for (Period& period : periods) {
    period.end.is_exercise_date &= has_reason;
    terms.dates += period.end.is_exercise_date ? 1 : 0;
  }
}

/// The greatest `rate(period)`, for a period with the mean volatility that moves as far in a step.
template <class Rate>
double fastest(const Terms& terms, Rate rate) {
  if (terms.period_count == 0) return rate(terms.period(0));
  return greatest(terms, [&](const Period& period) {
    return rate(period) * std::pow(terms.volatility / period.volatility, 2);
  });
}

/// The number of steps for which a drift at `rate` moves the log price by half a standard deviation
/// per step.
double steps_to_resolve(const Terms& terms, double rate) {
  return 4 * rate * rate * terms.maturity / (terms.volatility * terms.volatility);
}

/// A bound on the error at the grid's ends, which keep their last values.
double error_at_ends(const Terms& terms) {
  const double decay =
      terms.maturity * greatest(terms, [](const Period& period) {
        return std::abs(period.rate) + std::abs(period.dividend) + std::abs(period.half_spread);
      });
  const bool has_jumps = terms.barrier.side != 0 || cash_dividends(terms) > 0;
  return size_of(terms) * (has_jumps ? 1 : std::min(1.0, decay + 0.1 * deviation_of(terms)));
}

/// The largest drift of the log price relative to its node.
double relative_drift(const Terms& terms) {
  return fastest(terms, [&](const Period& period) {
    const double carry = terms.rule == Rule::gaussian ? 0 : period.rate - period.dividend;
    return std::abs(period.half_spread) + std::abs(carry);
  });
}

/// The greatest drift that the steps must resolve. Whether an American option is exercised is
/// decided within a time of (volatility / carry)^2.
double fastest_rate(const Terms& terms) {
  const auto carry = [](const Period& period) { return std::abs(period.rate - period.dividend); };
  return std::max(relative_drift(terms),
                  terms.dates == Terms::american ? fastest(terms, carry) : 0);
}

/// The steps for which a grid has two cells between the barrier and a second fixed node.
double steps_to_separate(const Terms& terms) {
  const double gap = anchor_to_barrier(terms) * node_density(terms.rule);
  return gap == 0 ? 0 : std::pow(2 * deviation_of(terms) / gap, 2);
}

/// The part of the grid's half-width that the drift uses. Paths that matter to a call end one
/// standard deviation above the median.
double reach_of_drift(const Terms& terms) {
  return deviation_of(terms) + relative_drift(terms) * terms.maturity / deviation_of(terms);
}

/// The grid's half-width for a truncation error well below `tolerance` and below gamma's allowed
/// error.
double reach_for(const Terms& terms, double tolerance) {
  const double deviation = std::min(deviation_of(terms), 1.0);
  const double for_gamma = 2e-5 * size_of(terms) * deviation * std::min(100 * deviation, 1.0);
  const double odds =
      std::clamp(10 * error_at_ends(terms) / std::min(tolerance, for_gamma), 1e4, 1e16);
  return std::sqrt(2 * std::log(odds)) + reach_of_drift(terms);
}

int first_steps(const Terms& terms) {
  const double variance = terms.volatility * terms.volatility * terms.maturity;
  double steps = std::max({terms.rule == Rule::gaussian ? 8.0 : 32.0, 4 * variance,
                           steps_to_resolve(terms, fastest_rate(terms)), steps_to_separate(terms)});
  // The fourth grid has a cell for each standard deviation between two events.
  steps = std::max(steps, 3.0 / 8 * crowding_of_events(terms));
  const int dates = terms.is_plain() ? std::max(terms.dates, 1) : 1;
  if (terms.rule != Rule::gaussian) steps = std::max(steps, 4.0 * dates);
  return dates * static_cast<int>(std::ceil(steps / dates));
}

std::string fault_of_dates(const Contract& contract) {
  if (std::ssize(contract.exercise_dates) > max_dates) {
    return fmt::format("it has {} exercise dates, and may have {}", contract.exercise_dates.size(),
                       max_dates);
  }
  for (double last = -1; const double date : contract.exercise_dates) {
    if (!(date >= 0 && date <= contract.maturity + 1e-7)) {
      return fmt::format(
          "an exercise date is at {:g} years; it must be from 0 to the maturity, {:g}", date,
          contract.maturity);
    }
    if (date <= last)
      return fmt::format("the exercise dates go from {:g} to {:g} years", last, date);
    last = date;
  }
  return {};
}

}  // namespace

std::string fault_of(const Contract& contract) {
  std::string fault;
  const auto require = [&](const char* name, double value, double least, double most) {
    if ((value >= least && value <= most) || !fault.empty()) return;
    fault = fmt::format("{} is {}; it must be from {:g} to {:g}", name, value, least, most);
  };
  require("spot", contract.spot, 1e-12, 1e12);
  require("strike", contract.strike, 1e-12, 1e12);
  require("maturity", contract.maturity, 0, max_maturity);
  require("volatility", contract.volatility, 0, 100);
  const double max_rate = std::min(10.0, 20 / contract.maturity);
  require("rate", contract.rate, -max_rate, max_rate);
  require("borrow_rate", contract.borrow_rate.value_or(contract.rate),
          contract.market ? -max_rate : contract.rate, max_rate);
  require("dividend", contract.dividend, -max_rate, max_rate);
  if (contract.payoff == Payoff::call_spread) {
    require("strike2", contract.strike2, 1e-12, 1e12);
    require("weight2", contract.weight2, 0, 1e6);
  }
  if (contract.barrier_type != BarrierType::none) {
    require("barrier", contract.barrier, 1e-12, 1e12);
    require("rebate", contract.rebate, 0, 1e12);
  } else if (fault.empty() && (contract.barrier != 0 || contract.rebate != 0)) {
    fault = "a barrier or a rebate needs a barrier_type";
  }
  if (contract.exercise == Exercise::bermudan && contract.exercise_dates.empty()) {
    require("dates_per_year", contract.dates_per_year, 1e-3, max_dates / contract.maturity);
  }
  if (fault.empty() && contract.exercise == Exercise::bermudan) fault = fault_of_dates(contract);
  if (fault.empty() && contract.market) fault = fault_of(*contract.market);
  if (fault.empty() && contract.market) fault = fault_of_market(contract);
  return fault;
}

Contract with_shocked_spot(Contract contract, double shock) {
  const Barrier barrier = barrier_of(contract);
  if (barrier.is_touched_at(contract.spot)) return contract;  // worth its rebate at any spot
  if (barrier.side == 0 && contract.barrier_type != BarrierType::none) {
    contract.barrier_type = BarrierType::none;
    contract.barrier = contract.rebate = 0;
  }
  contract.spot *= 1 + shock;
  return contract;
}

Terms terms_of(const Contract& contract, const PricingOptions& options, Schedule& schedule) {
  const double half_spread = 0.5 * (contract.borrow_rate.value_or(contract.rate) - contract.rate);
  Terms terms{.claim = claim_of(contract),
              .spot = contract.spot,
              .maturity = contract.maturity,
              .volatility = contract.volatility,
              .rate = contract.rate + half_spread,
              .half_spread = contract.is_short ? -half_spread : half_spread,
              .dividend = contract.dividend,
              .dates = contract.exercise == Exercise::american ? Terms::american : 1,
              .barrier = barrier_of(contract)};
  const bool is_bermudan = contract.exercise == Exercise::bermudan;
  const bool has_list = is_bermudan && !contract.exercise_dates.empty();
  terms.lists_today = has_list && contract.exercise_dates.front() == 0 &&
                      !terms.barrier.knocks_in && !terms.barrier.is_touched_at(terms.spot);
  if (contract.market || has_list || (is_bermudan && terms.barrier.side != 0)) {
    take_periods(terms, contract, schedule);
  } else if (is_bermudan) {
    terms.dates = even_dates(contract);
  }

  if (options.method == PricingOptions::Method::binomial && terms.is_plain()) {
    Terms on_a_tree = terms;
    on_a_tree.rule = Rule::binomial;
    if (can_sweep(on_a_tree)) return on_a_tree;
  }
  simplify(terms, {schedule.periods.get(), static_cast<std::size_t>(terms.period_count)});
  if ((terms.dates != 1 && !terms.claim.is_convex()) || terms.barrier.side != 0 ||
      terms.period(terms.last_period()).end.dividend > 0) {
    terms.rule = Rule::gauss_hermite;
  }
  return terms;
}

void plan_sweeps(Terms& terms, double tolerance, Schedule& schedule) {
  terms.reach = reach_for(terms, tolerance);
  terms.first_steps = first_steps(terms);
  if (terms.is_plain()) return;
  const std::vector<Stage> stages = stages_of(terms);
  schedule.stages = copy_of(stages);
  terms.stages = schedule.stages.get();
  terms.stage_count = static_cast<int>(stages.size());
}

double deviation_of(const Terms& terms) {
  return terms.volatility * std::sqrt(terms.maturity);
}

double size_of(const Terms& terms) {
  const double spread = std::abs(terms.half_spread);
  const double cash_growth = std::exp(std::max(0.0, spread - terms.rate) * terms.maturity);
  const double rebate = terms.barrier.rebate * cash_growth;
  if (terms.claim.digital != 0) return std::max(cash_growth, rebate);
  const double stock = terms.spot * std::exp(std::max(0.0, -terms.dividend) * terms.maturity);
  const double strike = terms.claim.puts * terms.claim.strike * cash_growth;
  return std::max(1.0, -terms.claim.calls2) * std::max({terms.claim.calls * stock, strike, rebate});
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
  if (!(deviation >= 1e-4 && deviation <= 10)) return false;
  // Steps of equal variance pass over a period that has almost none.
  const auto calm = [&](const Period& period) { return terms.volatility / period.volatility; };
  return greatest(terms, calm) <= 10 && steps_to_separate(terms) <= 4096 &&
         steps_to_resolve(terms, fastest_rate(terms)) <= 1024;
}

double truncation_error(const Terms& terms) {
  // By the reflection principle, the probability that a path reaches either end.
  const double chance = 2 * std::erfc((terms.reach - reach_of_drift(terms)) / std::numbers::sqrt2);
  return chance * error_at_ends(terms);
}

int max_steps(const Terms& terms) {
  if (terms.rule == Rule::gaussian || !terms.is_plain()) return 1 << 16;
  return terms.rule == Rule::gauss_hermite && terms.dates > 1 ? 1 << 19 : 1 << 17;
}

double gain_of(const Terms& terms) {
  // Exercise at every step makes a Bermudan option, which converges at first order, as fixed grids
  // do.
  if (terms.rule != Rule::gaussian || terms.dates == Terms::american) return 2;
  // After a kinked payoff the driver behaves as the square root of the time left, which costs half
  // an order.
  return terms.half_spread == 0 ? 4 : std::sqrt(8.0);
}

}  // namespace yoke::pricing
