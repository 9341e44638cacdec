#pragma once

#include <optional>
#include <span>
#include <vector>

#include "yoke/context.hpp"
#include "yoke/export.hpp"

namespace yoke {

/// An option on one lognormal stock. Times are in years; rates and yields are continuous, and like
/// the volatility they are fractions: 0.05, not 5.
struct Contract {
  enum class Payoff {
    call,
    put,
    straddle,
    call_spread,   ///< (S - strike)+ - weight2 (S - strike2)+
    digital_call,  ///< 1 if S >= strike
    digital_put,   ///< 1 if S <= strike
  };
  enum class Exercise { european, american, bermudan };

  Payoff payoff = Payoff::call;
  Exercise exercise = Exercise::european;
  double spot = 0;
  double strike = 0;
  double maturity = 0;
  double volatility = 0;
  double rate = 0;                    ///< earned on cash that the hedge lends
  std::optional<double> borrow_rate;  ///< paid on cash that it borrows; at least `rate`
  double dividend = 0;
  /// A Bermudan option has round(maturity * dates_per_year) dates, and at least one. They are
  /// evenly spaced, the last is at maturity, and today is not one.
  double dates_per_year = 0;
  double strike2 = 0;
  double weight2 = 1;
  /// The price is the cost of replicating the payoff. For a short position it is minus the cost of
  /// replicating minus the payoff, which is less under two rates.
  bool is_short = false;
};

struct PricingOptions {
  enum class Method { theta, binomial };

  double tolerance = 1e-4;  ///< the absolute error to aim for in each price
  Method method = Method::theta;
  bool greeks = false;  ///< whether to find vega, theta and rho, at five times the cost
};

/// The value of one unit of a contract.
struct Quote {
  double price = 0;
  double delta = 0;
  double gamma = 0;
  /// An estimate of the price's absolute error. It is above the tolerance if the finest grid was
  /// not enough.
  double error = 0;
  double vega = 0;   ///< per unit of volatility
  double theta = 0;  ///< per year that passes
  double rho = 0;    ///< per unit of both rates
};

/// Prices each contract by solving its backward SDE on finer and finer grids.
///
/// Throws `InputError`, naming the first contract that is not valid, before any work is done.
[[nodiscard]] YOKE_API std::vector<Quote> price(Context& context, std::span<const Contract> book,
                                                const PricingOptions& options = {});

}  // namespace yoke
