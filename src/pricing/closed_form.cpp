#include "pricing/closed_form.hpp"

#include <algorithm>
#include <cfloat>
#include <numbers>

#include "pricing/plan.hpp"
#include "pricing/stages.hpp"

namespace yoke::pricing {
namespace {

/// Beyond this many standard deviations the normal distribution underflows.
constexpr double underflow = 38;

double normal_density(double z) {
  return std::numbers::inv_sqrtpi / std::numbers::sqrt2 * std::exp(-0.5 * z * z);
}

double normal_tail(double z) {
  return 0.5 * std::erfc(z / std::numbers::sqrt2);
}

/// Mills's ratio, the tail over the density, for z >= 0. Large z uses Laplace's continued fraction.
double mills_ratio(double z) {
  if (z < 8) return normal_tail(z) / normal_density(z);
  double fraction = z;
  for (int k = 20; k > 0; --k) fraction = z + k / fraction;
  return 1 / fraction;
}

Estimate with_rounding(const Jet& jet, double vega, double theta, double rho, double terms_size) {
  return {{jet.value, 64 * DBL_EPSILON * terms_size},
          {jet.slope, 0},
          {jet.curve, 0},
          {vega, 0},
          {theta, 0},
          {rho, 0}};
}

Estimate european(const Terms& terms, const Jet& jet, double legs) {
  double vega_weight = 0;
  for (int k = 0; k <= terms.last_period(); ++k)
    vega_weight += terms.period(k).vega_weight * terms.period(k).length;
  return with_rounding(jet, vega_weight * jet.curve, theta_of(terms, jet),
                       terms.maturity * (jet.slope - jet.value), legs);
}

/// The Black-Scholes formula, with the log price moved by `shift`.
Estimate black_scholes(const Terms& terms, double shift) {
  const BlackScholes formula(terms.claim, to_maturity(terms), underflow);
  const Jet jet = formula.at(terms.spot, std::log(terms.spot) + shift);
  // The legs of a spread cancel, as do the deltas of a straddle's legs. Far out of the money the
  // tails lose digits, but the price there is negligible.
  const Claim& claim = terms.claim;
  const bool has_two_legs = claim.calls2 != 0 || claim.calls * claim.puts != 0;
  const double unit = claim.digital != 0 ? 1 : std::min(terms.spot, claim.strike);
  const double hidden = has_two_legs ? size_of(terms) / 8 : 1e-3 * unit;
  return european(terms, jet, std::abs(jet.value) + std::abs(jet.slope) + hidden);
}

/// E[exp(-r t); t < T] for the time t at which the log price, with drift v, has covered the
/// distance b to the strike. With g = sqrt(v^2 + 2 r s^2), it is the sum over both signs of
///
///   A = exp(b p) N(-(b +- g T) / (s sqrt T)),   where p = (v +- g) / s^2.
Estimate one_touch(const Terms& terms, double shift) {
  const double side = terms.claim.digital;
  const double time = terms.maturity;
  const double deviation = std::max(deviation_of(terms), min_deviation);
  const double variance = deviation * deviation / time;
  const double b = side * std::log1p((terms.claim.strike - terms.spot) / terms.spot) * (1 + shift);
  const double v = side * (terms.rate - terms.dividend - 0.5 * variance);
  // Vega and rho divide by g. Raising the rate by up to 1e-16 / T keeps g nonzero without changing
  // the result.
  const double rate = std::max(terms.rate, 0.5 * (1e-16 / time - v * v / variance));
  const double g = std::sqrt(v * v + 2 * rate * variance);
  const double z = (b - v * time) / deviation;
  const double density = std::exp(-terms.rate * time) * normal_density(z);

  Jet in_b{0, -2 * density / deviation, 2 * density * (z / deviation - v / variance) / deviation};
  double vega = 2 * density * b * std::sqrt(time) / (deviation * deviation);
  double rho = 0;
  for (const double sign : {-1.0, 1.0}) {
    // Where v +- g cancels, the product of the two roots gives p.
    const bool cancels = sign * v < -0.5 * g;
    const double p = cancels ? 2 * rate / (sign * g - v) : (v + sign * g) / variance;
    const double x = (b + sign * g * time) / deviation;
    const double a = x > 0 ? density * mills_ratio(x) : std::exp(b * p) * normal_tail(x);
    in_b = {in_b.value + a, in_b.slope + a * p, in_b.curve + a * p * p};
    // p solves s^2 p^2 / 2 = v p + r, which gives its derivatives.
    vega -= b * a * std::sqrt(variance) * p * (p + side) / (sign * g);
    rho += b * a * (side * p + 1) / (sign * g);
  }
  const double slope = -side * in_b.slope;
  return with_rounding({in_b.value, slope, in_b.curve - slope}, vega,
                       -density * b / (deviation * time), rho, 1 + std::abs(b * slope));
}

/// A formula's price and Greeks, with the errors caused by `rounding` in the log price. With little
/// volatility a jump can lie within that distance, so the formula is evaluated on both sides.
template <class Formula>
Estimate evaluate(Formula formula, const Terms& terms, double rounding) {
  Estimate estimate = formula(terms, 0);
  if (deviation_of(terms) > 1e-5) {
    estimate.price.error += rounding * std::abs(estimate.slope.value);
    return estimate;
  }
  for (const double shift : {-rounding, rounding}) {
    const Estimate shifted = formula(terms, shift);
    for (const auto figure : all_figures) {
      (estimate.*figure).error += std::abs((shifted.*figure).value - (estimate.*figure).value);
    }
  }
  return estimate;
}

/// A contract that expires now, or whose stock price is constant.
Estimate constant_stock(const Terms& terms) {
  const Jet payoff = terms.claim.at(terms.spot);
  const double discount = std::exp(-terms.rate * terms.maturity);
  Estimate estimate = european(terms, {discount * payoff.value, discount * payoff.slope}, 0);
  estimate.price.error = discount * exercised(terms).price.error;
  if (terms.dates != 1) estimate.theta.value = std::min(estimate.theta.value, 0.0);
  if (terms.claim.is_strike(terms.spot)) return {.price = estimate.price};
  return estimate;
}

Estimate rebate(const Terms& terms) {
  return with_rounding({terms.barrier.rebate}, 0, 0, 0, terms.barrier.rebate);
}

std::optional<Estimate> by_formula(const Terms& terms) {
  if (terms.barrier.is_touched_at(terms.spot)) return rebate(terms);
  if (terms.maturity == 0) return terms.barrier.knocks_in ? rebate(terms) : constant_stock(terms);
  if (terms.barrier.side != 0 || cash_dividends(terms) > 0) return std::nullopt;
  const Claim& claim = terms.claim;
  // At a negative rate it can pay to wait, so the first passage is not the time to exercise.
  const bool is_one_touch = terms.dates == Terms::american && claim.digital != 0 &&
                            terms.is_plain() && terms.rate >= std::abs(terms.half_spread);
  if (is_one_touch && claim.at(terms.spot).value > 0) return exercised(terms);
  if (terms.rule == Rule::binomial || terms.half_spread != 0) return std::nullopt;
  if (is_one_touch) return evaluate(one_touch, terms, 16 * DBL_EPSILON);
  if (terms.dates != 1) return std::nullopt;
  if (terms.volatility == 0 && terms.rate == terms.dividend) return constant_stock(terms);
  const double logs = std::abs(std::log(terms.spot)) + std::abs(std::log(claim.strike)) +
                      (std::abs(terms.rate) + std::abs(terms.dividend)) * terms.maturity;
  return evaluate(black_scholes, terms, 4 * DBL_EPSILON * (1 + logs));
}

}  // namespace

std::optional<Estimate> closed_form(const Terms& terms) {
  std::optional<Estimate> estimate = by_formula(terms);
  if (estimate) estimate->method = Quote::Method::closed_form;
  return estimate;
}

}  // namespace yoke::pricing
