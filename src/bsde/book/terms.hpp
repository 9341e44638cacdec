#pragma once

// A contract as the kernels see it. With m the mean of the two rates and s half their difference,
// the driver is that of the single rate m, plus s |S dV/dS - V|: the cash in the hedge, whichever
// its sign, costs s more than it would at m.

#include <cmath>

#include "bsde/portable.hpp"

namespace yoke::bsde {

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

  [[nodiscard]] YOKE_PORTABLE Jet at(double spot) const {
    if (digital != 0) return {digital * (spot - strike) >= 0 ? 1.0 : 0.0};
    const double first = spot > strike ? calls : -puts;
    const double second = spot > strike2 ? calls2 : 0;
    return {first * (spot - strike) + second * (spot - strike2), (first + second) * spot};
  }

  [[nodiscard]] bool is_never_negative() const {
    return calls2 == 0 || (calls + calls2 >= 0 && strike2 >= strike);
  }

  [[nodiscard]] YOKE_PORTABLE bool is_convex() const { return digital == 0 && calls2 == 0; }

  [[nodiscard]] bool is_strike(double spot) const {
    return spot == strike || (calls2 != 0 && spot == strike2);
  }

  /// Where the payoff jumps or peaks, and so where a fixed grid needs a node.
  [[nodiscard]] YOKE_PORTABLE double anchor() const { return calls2 < 0 ? strike2 : strike; }
};

struct Terms {
  static constexpr int american = 0;

  Claim claim;
  double spot = 0;
  double maturity = 0;
  double volatility = 0;
  double rate = 0;         ///< m
  double half_spread = 0;  ///< s, which is negative for a short position
  double dividend = 0;
  double reach = 0;  ///< of the grid to each side, in standard deviations at maturity
  int dates = 1;     ///< of exercise, or `american`
  Rule rule = Rule::gaussian;
};

/// One sweep that is asked for.
struct Task {
  int contract = 0;
  int steps = 0;
  int nodes = 0;
};

struct SweepResult {
  /// The distance up to which a sweep looks for the exercise boundary.
  static constexpr int max_clearance = 12;

  Jet jet;                           ///< today's value if the option is not exercised today
  double clearance = max_clearance;  ///< nodes from the spot to an American's exercise boundary
};

/// Formulas divide by the standard deviation. At this one they equal their limit at zero.
inline constexpr double min_deviation = 1e-50;

/// Black and Scholes's value of a claim some time before it is paid, at the single rate m.
class BlackScholes {
 public:
  /// The normal distribution is cut off at `certain` deviations, which spares most nodes of a grid
  /// the special functions.
  YOKE_PORTABLE BlackScholes(const Terms& terms, double time, double certain = 8.5)
      : claim_(terms.claim),
        certain_(certain),
        discount_(std::exp(-terms.rate * time)),
        yield_(std::exp(-terms.dividend * time)),
        deviation_(std::fmax(terms.volatility * std::sqrt(time), min_deviation)),
        sharpness_(1 / deviation_),
        shift_((terms.rate - terms.dividend) * time - 0.5 * deviation_ * deviation_),
        log_strike_(std::log(claim_.strike)),
        log_strike2_(claim_.calls2 != 0 ? std::log(claim_.strike2) : 0) {}

  [[nodiscard]] YOKE_PORTABLE Jet at(double spot, double log_spot) const {
    const double d2 = (log_spot - log_strike_ + shift_) * sharpness_;
    if (claim_.digital != 0) {
      const double slope = claim_.digital * discount_ * density(d2) * sharpness_;
      return {discount_ * probability(claim_.digital * d2), slope, -slope * (d2 * sharpness_ + 1)};
    }
    Jet sum;
    add(sum, claim_.calls, 1, spot, claim_.strike, d2);
    add(sum, claim_.puts, -1, spot, claim_.strike, d2);
    add(sum, claim_.calls2, 1, spot, claim_.strike2,
        d2 + (log_strike_ - log_strike2_) * sharpness_);
    return sum;
  }

 private:
  [[nodiscard]] YOKE_PORTABLE double density(double d) const {
    return std::fabs(d) > certain_ ? 0 : 0.3989422804014327 * std::exp(-0.5 * d * d);
  }

  [[nodiscard]] YOKE_PORTABLE double probability(double d) const {
    return d > certain_ ? 1 : d < -certain_ ? 0 : 0.5 * std::erfc(-0.7071067811865476 * d);
  }

  /// Adds `count` calls if `side` is 1, and puts if it is -1.
  YOKE_PORTABLE void add(Jet& sum, double count, double side, double spot, double strike,
                         double d2) const {
    if (count == 0) return;
    const double d1 = d2 + deviation_;
    const double stock = side * yield_ * spot * probability(side * d1);
    sum.value += count * (stock - side * discount_ * strike * probability(side * d2));
    sum.slope += count * stock;
    sum.curve += count * yield_ * spot * density(d1) * sharpness_;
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

}  // namespace yoke::bsde
