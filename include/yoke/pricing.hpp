#pragma once

#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "yoke/context.hpp"
#include "yoke/error.hpp"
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

/// The greatest error that a price may have. It converts to and from a number, its absolute part.
class Tolerance {
 public:
  /// The greater of 1e-4 and 1e-6 of the price.
  constexpr Tolerance() = default;
  /// The same absolute error for every price.
  constexpr Tolerance(double absolute) : absolute_(absolute), relative_(0) {}

  constexpr operator double() const { return absolute_; }
  constexpr Tolerance& operator*=(double factor) { return *this = absolute_ * factor; }
  constexpr Tolerance& operator/=(double factor) { return *this = absolute_ / factor; }

  [[nodiscard]] constexpr double relative() const { return relative_; }

  [[nodiscard]] constexpr double for_price(double price) const {
    const double share = relative_ * (price < 0 ? -price : price);
    return share > absolute_ ? share : absolute_;
  }

 private:
  double absolute_ = 1e-4;
  double relative_ = 1e-6;
};

struct PricingOptions {
  enum class Method { theta, binomial };

  Tolerance tolerance;
  Method method = Method::theta;
  bool greeks = false;  ///< whether to find vega, theta and rho
};

/// The value of one unit of a contract. A Greek is NaN if it was not asked for, does not exist, or
/// could not be found to 1% (or, near zero, to 2e-4 of its usual size at the money).
struct Quote {
  enum class Method { closed_form, theta, binomial, finite_differences };

  static constexpr double empty = std::numeric_limits<double>::quiet_NaN();

  double price = empty;
  double delta = empty;
  double gamma = empty;
  double error = empty;                 ///< the true price is no further from `price` than this
  double vega = empty;                  ///< per unit of volatility
  double theta = empty;                 ///< per year that passes
  double rho = empty;                   ///< per unit of both rates
  Method method = Method::closed_form;  ///< that gave the price
};

/// Some prices could not be found to the tolerance. `what()` names the first.
class YOKE_API PricingError : public NumericalError {
 public:
  PricingError(const std::string& message, std::vector<Quote> quotes)
      : NumericalError(message),
        quotes_(std::make_shared<const std::vector<Quote>>(std::move(quotes))) {}

  /// One for each contract. Those that failed are NaN but for `error`, the least that was reached.
  [[nodiscard]] const std::vector<Quote>& quotes() const noexcept { return *quotes_; }

 private:
  std::shared_ptr<const std::vector<Quote>> quotes_;  // so that copying cannot throw
};

/// Prices each contract to the tolerance: in closed form, or else on finer and finer grids.
///
/// Throws `InputError`, naming the first contract that is not valid, before any work is done.
/// Throws `PricingError`, after all the work, if any price misses the tolerance.
[[nodiscard]] YOKE_API std::vector<Quote> price(Context& context, std::span<const Contract> book,
                                                const PricingOptions& options = {});

}  // namespace yoke
