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

/// The term structures and cash dividends of one stock. Times are in years from today, up to 100,
/// and rise within each list. A curve that is not empty replaces the contract's own number.
/// It must reach to within a week of a contract's maturity. A curve of one pillar is flat, and
/// reaches five times as far as that pillar, or a year further if that is more.
struct Market {
  struct Pillar {
    double time = 0;
    double value = 0;
  };
  using Curve = std::vector<Pillar>;

  Curve rates;         ///< continuous zero rates; the forward rate is constant between pillars
  Curve borrow_rates;  ///< likewise; no forward rate may be below that of `rates`
  Curve yields;        ///< likewise, for `Contract::dividend`
  Curve volatilities;  ///< Black's; the total variance is linear between pillars, and may not fall
  /// On each ex-date the stock falls by the amount, but not below zero.
  std::vector<Pillar> dividends;
};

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
  enum class BarrierType { none, down_and_out, up_and_out, down_and_in, up_and_in };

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
  /// The barrier is watched continuously. A spot on it or beyond it has touched it.
  BarrierType barrier_type = BarrierType::none;
  double barrier = 0;
  /// Paid when a knock-out touches its barrier, or at maturity if a knock-in never has.
  double rebate = 0;
  /// A Bermudan option's dates, in rising order, in place of `dates_per_year`. Maturity is always
  /// one, and today is one if 0 is listed.
  std::vector<double> exercise_dates;
  std::shared_ptr<const Market> market;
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
  enum class Method { closed_form, theta, binomial, finite_differences, boundary_iteration };

  static constexpr double empty = std::numeric_limits<double>::quiet_NaN();

  double price = empty;
  double delta = empty;
  double gamma = empty;
  double error = empty;                 ///< the true price is no further from `price` than this
  double vega = empty;                  ///< per unit of volatility, at all pillars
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

  /// One for each contract. In those that failed all is NaN except `error`, the smallest error
  /// reached.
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

/// The constant volatility at which a contract is worth its market price.
struct ImpliedVolatility {
  double volatility = Quote::empty;
  double error = Quote::empty;  ///< the true one is no further away than this
  std::string fault;            ///< why there is none; empty if there is
};

/// One for each contract and its price. The price of a digital, a spread or a barrier option may
/// have several: the result is then the nearest to the contract's own volatility, or a fault if
/// that is zero. Throws `InputError` as `price` does.
[[nodiscard]] YOKE_API std::vector<ImpliedVolatility> implied_volatilities(
    Context& context, std::span<const Contract> book, std::span<const double> market_prices,
    const PricingOptions& options = {});

/// How much of a contract is held.
struct Position {
  std::string underlying;
  double size = 1;  ///< quantity times multiplier, without the sign, which is `Contract::is_short`
};

/// The sums over the positions in one underlying, of the signed size times each figure. A sum is
/// NaN if any of its terms is.
struct Total {
  std::string underlying;
  std::size_t positions = 0;
  double value = 0;
  double delta = 0;  ///< in shares
  double gamma = 0;
  double error = 0;  ///< of the value
  double vega = 0;
  double theta = 0;
  double rho = 0;
};

/// One for each underlying, in the order of their first positions. Under two rates each position is
/// hedged on its own. Throws `InputError` unless each contract has a position and a quote.
[[nodiscard]] YOKE_API std::vector<Total> totals(std::span<const Contract> book,
                                                 std::span<const Position> positions,
                                                 std::span<const Quote> quotes);

struct Shocks {
  std::vector<double> spot{-0.2, -0.1, -0.05, 0, 0.05, 0.1, 0.2};  ///< as shares of the spot
  std::vector<double> volatility{-0.05, 0, 0.05};                  ///< added to each pillar
};

/// The positions in one underlying under one pair of shocks.
struct Scenario {
  std::string underlying;
  double spot_shock = 0;
  double volatility_shock = 0;
  double value = 0;   ///< NaN if a position cannot be priced there
  double profit = 0;  ///< the change in value
  double error = 0;   ///< of both
};

/// Prices the book again under each pair of shocks. The result is ordered by underlying as in
/// `totals`, then by volatility shock, then by spot shock. Cash dividends keep their amounts, and a
/// touched barrier stays touched. No forward volatility is lowered to below a fifth of the
/// volatility at the next pillar. Throws `InputError` as `price` does.
[[nodiscard]] YOKE_API std::vector<Scenario> ladder(Context& context,
                                                    std::span<const Contract> book,
                                                    std::span<const Position> positions,
                                                    const Shocks& shocks = {},
                                                    const PricingOptions& options = {});

}  // namespace yoke
