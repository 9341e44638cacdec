#pragma once

// Textbook formulas, written apart from the library's and in extended precision.

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "yoke/pricing.hpp"

namespace yoke::test {

inline long double normal(long double x) {
  return std::erfc(-x / std::numbers::sqrt2_v<long double>) / 2;
}

/// The drift of the log price.
inline long double drift_of(const Contract& c) {
  return 1.0L * c.rate - c.dividend - 0.5L * c.volatility * c.volatility;
}

/// The contract as a European one, at `rate` alone.
inline double black_scholes(const Contract& c) {
  const long double deviation = c.volatility * std::sqrt(1.0L * c.maturity);
  const long double cash = std::exp(-1.0L * c.rate * c.maturity);
  const long double stock = c.spot * std::exp(-1.0L * c.dividend * c.maturity);
  const auto d2 = [&](long double strike) {
    return (std::log(c.spot / strike) + drift_of(c) * c.maturity) / deviation;
  };
  const auto option = [&](int side, double strike) {
    return side * (stock * normal(side * (d2(strike) + deviation)) -
                   cash * strike * normal(side * d2(strike)));
  };
  const std::array prices{option(1, c.strike),
                          option(-1, c.strike),
                          option(1, c.strike) + option(-1, c.strike),
                          option(1, c.strike) - c.weight2 * option(1, c.strike2),
                          cash * normal(d2(c.strike)),
                          cash * normal(-d2(c.strike))};
  return static_cast<double>(prices[static_cast<int>(c.payoff)]);
}

/// An American digital out of the money: the density of the first passage to the strike,
/// discounted and integrated by Simpson's rule in the log of the time.
inline double first_passage(const Contract& c) {
  const long double distance = std::log(1.0L * c.strike / c.spot);
  constexpr int intervals = 8000;
  constexpr long double step = 40.0L / intervals;
  long double sum = 0;
  for (int k = 0; k <= intervals; ++k) {
    const long double time = c.maturity * std::exp(-k * step);
    const long double deviation = c.volatility * std::sqrt(time);
    const long double z = (distance - drift_of(c) * time) / deviation;
    const int weight = k == 0 || k == intervals ? 1 : 2 + 2 * (k % 2);
    sum += weight * std::exp(-c.rate * time - z * z / 2) / deviation;
  }
  return static_cast<double>(std::abs(distance) * sum * step / 3 / std::sqrt(2 * std::acos(-1.0L)));
}

/// An American call, put or digital that never matures.
inline double perpetual_american(const Contract& c) {
  using Payoff = Contract::Payoff;
  const int side = c.payoff == Payoff::call || c.payoff == Payoff::digital_call ? 1 : -1;
  const bool is_digital = c.payoff == Payoff::digital_call || c.payoff == Payoff::digital_put;
  const long double variance = 1.0L * c.volatility * c.volatility;
  const long double drift = drift_of(c);
  const long double power =
      (side * std::sqrt(drift * drift + 2 * c.rate * variance) - drift) / variance;
  const long double boundary = is_digital ? c.strike : c.strike * power / (power - 1);
  const long double exercised_at = side * (c.spot - boundary) >= 0 ? c.spot : boundary;
  const long double payoff = is_digital ? 1 : side * (exercised_at - c.strike);
  return static_cast<double>(payoff * std::pow(c.spot / exercised_at, power));
}

/// The contract without volatility, at `rate` alone: the best of its discounted payoffs along the
/// forward price. An American option tries a fine grid of times, and those at which a strike is
/// hit.
inline double without_volatility(const Contract& c) {
  const double carry = c.rate - c.dividend;
  const auto exercised_at = [&](double time) {
    const double gain = c.spot * std::exp(carry * time) - c.strike;
    const double sold = c.weight2 * std::max(gain + c.strike - c.strike2, 0.0);
    const std::array payoffs{std::max(gain, 0.0),   std::max(-gain, 0.0),
                             std::abs(gain),        std::max(gain, 0.0) - sold,
                             gain >= 0 ? 1.0 : 0.0, gain <= 0 ? 1.0 : 0.0};
    return std::exp(-c.rate * time) * payoffs[static_cast<int>(c.payoff)];
  };
  const bool is_american = c.exercise == Contract::Exercise::american;
  const double dates = c.exercise == Contract::Exercise::bermudan
                           ? std::max(1.0, std::round(c.maturity * c.dates_per_year))
                       : is_american ? 20'000
                                     : 1;
  double best = exercised_at(c.maturity);
  for (int date = is_american ? 0 : 1; date < dates; ++date) {
    best = std::max(best, exercised_at(c.maturity * date / dates));
  }
  if (!is_american) return best;
  for (const double strike : {c.strike, c.strike2}) {
    for (const double nudge : {1 - 1e-11, 1 + 1e-11}) {
      const double time = nudge * std::log(strike / c.spot) / carry;
      best = std::max(best, exercised_at(std::clamp(time, 0.0, c.maturity)));
    }
  }
  return best;
}

}  // namespace yoke::test
