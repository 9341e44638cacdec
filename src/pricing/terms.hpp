#pragma once

// A contract as the kernels see it. With m the mean of the two rates and s half their difference,
// the driver is that of the single rate m, plus s |S dV/dS - V|: the cash in the hedge, whatever
// its sign, costs s more than it would at m.

#include <cmath>

#include "core/host_and_device.hpp"

namespace yoke::pricing {

/// How one step's expectation is taken.
enum class Rule : int {
  gaussian,       ///< over 12 nodes, on a grid that drifts with the stock
  gauss_hermite,  ///< over 3 nodes of a fixed grid, so that no path jumps over a strike
  binomial,       ///< over 2 nodes of a fixed grid
};

/// A function of the stock's price, with S dV/dS and S^2 d2V/dS2.
struct Jet {
  double value = 0;
  double slope = 0;
  double curve = 0;
};

/// calls (S - strike)+ + puts (strike - S)+ + calls2 (S - strike2)+, or else a digital.
struct Claim {
  double strike = 0;
  double strike2 = 0;
  double calls = 0;
  double puts = 0;
  double calls2 = 0;
  double digital = 0;  ///< 1 if it pays from the strike up, -1 if from the strike down

  [[nodiscard]] YOKE_HOST_DEVICE Jet at(double spot) const {
    if (digital != 0) return {digital * (spot - strike) >= 0 ? 1.0 : 0.0};
    const double first = spot > strike ? calls : -puts;
    const double second = spot > strike2 ? calls2 : 0;
    return {first * (spot - strike) + second * (spot - strike2), (first + second) * spot};
  }

  [[nodiscard]] bool is_never_negative() const {
    return calls2 == 0 || (calls + calls2 >= 0 && strike2 >= strike);
  }

  [[nodiscard]] YOKE_HOST_DEVICE bool is_convex() const { return digital == 0 && calls2 == 0; }

  [[nodiscard]] bool is_strike(double spot) const {
    return spot == strike || (calls2 != 0 && spot == strike2);
  }

  /// Where the payoff jumps or peaks, and so where a fixed grid needs a node.
  [[nodiscard]] YOKE_HOST_DEVICE double anchor() const { return calls2 < 0 ? strike2 : strike; }
};

struct Barrier {
  double level = 0;
  double rebate = 0;
  int side = 0;  ///< 1 if it is above the spot, -1 if below, and 0 if there is none
  bool knocks_in = false;

  [[nodiscard]] YOKE_HOST_DEVICE bool knocks_out() const { return side != 0 && !knocks_in; }

  [[nodiscard]] YOKE_HOST_DEVICE bool is_touched_at(double spot) const {
    return side != 0 && side * (spot - level) >= 0;
  }
};

/// What happens at one time: the option may be exercised, and then the stock pays a dividend.
struct Event {
  double dividend = 0;
  bool is_exercise_date = false;

  [[nodiscard]] YOKE_HOST_DEVICE bool happens() const { return dividend > 0 || is_exercise_date; }
};

/// A span of time in which the coefficients are constant.
struct Period {
  double length = 0;
  double volatility = 0;
  double rate = 0;
  double half_spread = 0;
  double dividend = 0;  ///< the yield
  /// Half the derivative of volatility^2 with respect to a shift of all the curve's pillars.
  double vega_weight = 0;
  Event end;

  [[nodiscard]] YOKE_HOST_DEVICE double variance() const {
    return volatility * volatility * length;
  }
};

/// A part of a sweep that has a uniform grid of its own. Times are in variance accrued from today.
struct Stage {
  double from = 0;
  double to = 0;
  /// The shifts in log price of the grid's two ends, by the dividends paid so far.
  double low_shift = 0;
  double high_shift = 0;
  int steps = 0;  ///< in the coarsest sweep
  Event end;
  /// There, the grid suits a step of this variance at least. A fixed grid can take shorter ones.
  double min_variance = 0;
};

struct Terms {
  static constexpr int american = 0;

  Claim claim;
  double spot = 0;
  double maturity = 0;
  // If there are periods, these four are their means.
  double volatility = 0;
  double rate = 0;         ///< m
  double half_spread = 0;  ///< s, which is negative for a short position
  double dividend = 0;
  double reach = 0;  ///< the grid's half-width, in standard deviations at maturity
  int dates = 1;     ///< of exercise, or `american`; evenly spaced unless there are periods
  Rule rule = Rule::gaussian;
  Barrier barrier;
  const Period* periods = nullptr;
  const Stage* stages = nullptr;  ///< if there are periods or a barrier
  int period_count = 0;
  int stage_count = 0;
  int first_steps = 0;       ///< of the coarsest sweep
  bool lists_today = false;  ///< among a Bermudan option's dates, which the grids leave out

  /// Whether its coefficients are constant, and it has no barrier, cash dividend or listed date.
  [[nodiscard]] YOKE_HOST_DEVICE bool is_plain() const {
    return period_count == 0 && barrier.side == 0;
  }

  [[nodiscard]] YOKE_HOST_DEVICE bool is_exercisable_today() const {
    return dates == american && !barrier.knocks_in;
  }

  /// A contract without periods has one.
  [[nodiscard]] YOKE_HOST_DEVICE Period period(int k) const {
    if (period_count > 0) return periods[k];
    return {maturity, volatility, rate, half_spread, dividend, volatility, {}};
  }

  [[nodiscard]] YOKE_HOST_DEVICE int last_period() const {
    return period_count > 0 ? period_count - 1 : 0;
  }
};

/// A request for one sweep.
struct Task {
  int contract = 0;
  int steps = 0;  ///< if all were as long as the longest
  int nodes = 0;  ///< of its widest grid
  /// Further stages near today, each with half the spacing of the one after it. They resolve an
  /// exercise boundary beside the spot.
  int zoom = 0;
};

struct SweepResult {
  /// The distance up to which a sweep looks for the exercise boundary.
  static constexpr int max_clearance = 12;

  Jet jet;                          ///< today's value if the option is not exercised today
  float clearance = max_clearance;  ///< nodes from the spot to an American's exercise boundary
  /// 1 or -1 if `jet` is extrapolated from above or from below that boundary, and otherwise 0.
  int held_side = 0;
};

/// The integrals of the coefficients over a span of time.
struct Accrual {
  double variance = 0;
  double interest = 0;  ///< of m
  double charge = 0;    ///< of s
  double yield = 0;

  YOKE_HOST_DEVICE void add(const Period& period, double time) {
    variance += period.volatility * period.volatility * time;
    interest += period.rate * time;
    charge += period.half_spread * time;
    yield += period.dividend * time;
  }

  /// The mean change of the log price.
  [[nodiscard]] YOKE_HOST_DEVICE double drift() const { return interest - yield - 0.5 * variance; }
};

YOKE_HOST_DEVICE Accrual to_maturity(const Terms& terms) {
  Accrual whole;
  whole.add({0, terms.volatility, terms.rate, terms.half_spread, terms.dividend, 0, {}},
            terms.maturity);
  return whole;
}

/// Today's theta from the Black-Scholes equation, with the less favourable rate wherever it
/// applies.
YOKE_HOST_DEVICE double theta_of(const Terms& terms, const Jet& jet) {
  const Period today = terms.period(0);
  const double cash = jet.slope - jet.value;
  return today.dividend * jet.slope - today.rate * cash - today.half_spread * std::fabs(cash) -
         0.5 * today.volatility * today.volatility * jet.curve;
}

/// Formulas divide by the standard deviation. At this one they equal their limit at zero.
inline constexpr double min_deviation = 1e-50;

/// The Black-Scholes value of a claim some time before it is paid, at the single rate m.
class BlackScholes {
 public:
  /// The normal distribution is cut off at `certain` standard deviations, so most nodes of a grid
  /// need no special functions.
  YOKE_HOST_DEVICE BlackScholes(const Claim& claim, const Accrual& until_paid, double certain = 8.5)
      : claim_(claim),
        certain_(certain),
        discount_(std::exp(-until_paid.interest)),
        yield_(std::exp(-until_paid.yield)),
        deviation_(std::fmax(std::sqrt(until_paid.variance), min_deviation)),
        sharpness_(1 / deviation_),
        shift_(until_paid.drift()),
        log_strike_(std::log(claim_.strike)),
        log_strike2_(claim_.calls2 != 0 ? std::log(claim_.strike2) : 0) {}

  template <bool with_curve = true>
  [[nodiscard]] YOKE_HOST_DEVICE Jet at(double spot, double log_spot) const {
    const double d2 = (log_spot - log_strike_ + shift_) * sharpness_;
    if (claim_.digital != 0) {
      const double slope = claim_.digital * discount_ * density(d2) * sharpness_;
      return {discount_ * probability(claim_.digital * d2), slope, -slope * (d2 * sharpness_ + 1)};
    }
    Jet sum;
    add<with_curve>(sum, claim_.calls, 1, spot, claim_.strike, d2);
    add<with_curve>(sum, claim_.puts, -1, spot, claim_.strike, d2);
    add<with_curve>(sum, claim_.calls2, 1, spot, claim_.strike2,
                    d2 + (log_strike_ - log_strike2_) * sharpness_);
    return sum;
  }

 private:
  [[nodiscard]] YOKE_HOST_DEVICE double density(double d) const {
    return std::fabs(d) > certain_ ? 0 : 0.3989422804014327 * std::exp(-0.5 * d * d);
  }

  [[nodiscard]] YOKE_HOST_DEVICE double probability(double d) const {
    return d > certain_ ? 1 : d < -certain_ ? 0 : 0.5 * std::erfc(-0.7071067811865476 * d);
  }

  /// Adds `count` calls if `side` is 1, and puts if it is -1.
  template <bool with_curve>
  YOKE_HOST_DEVICE void add(Jet& sum, double count, double side, double spot, double strike,
                            double d2) const {
    if (count == 0) return;
    const double d1 = d2 + deviation_;
    const double stock = side * yield_ * spot * probability(side * d1);
    sum.value += count * (stock - side * discount_ * strike * probability(side * d2));
    sum.slope += count * stock;
    if (with_curve) sum.curve += count * yield_ * spot * density(d1) * sharpness_;
  }

  Claim claim_;
  double certain_;
  double discount_;
  double yield_;
  double deviation_;
  double sharpness_;  ///< its reciprocal
  double shift_;
  double log_strike_;
  double log_strike2_;
};

}  // namespace yoke::pricing
