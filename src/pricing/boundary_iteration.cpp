#include "pricing/boundary_iteration.hpp"

#include "pricing/cpu/exercise_boundary.hpp"
#include "pricing/plan.hpp"

namespace yoke::pricing {
namespace {

/// A call is a put with the spot and the strike exchanged, and the rate and the yield.
cpu::UnitPut unit_put(const Terms& terms) {
  const bool is_call = terms.claim.calls != 0;
  return {terms.maturity, terms.volatility, is_call ? terms.dividend : terms.rate,
          is_call ? terms.rate : terms.dividend};
}

class BoundaryIteration {
 public:
  BoundaryIteration(const Terms& terms, double tolerance)
      : terms_(terms),
        put_(unit_put(terms)),
        is_call_(terms.claim.calls != 0),
        scale_(is_call_ ? terms.spot : terms.claim.strike),
        log_spot_((is_call_ ? -1 : 1) * std::log(terms.spot / terms.claim.strike)),
        european_(
            BlackScholes(terms.claim, to_maturity(terms)).at(terms.spot, std::log(terms.spot))),
        // The cost of waiting, times the time that the stock spends near the boundary.
        sensitivity_(0.8 * scale_ * (put_.rate + std::max(-put_.yield, 0.0)) *
                     std::sqrt(terms.maturity) / terms.volatility),
        enough_(std::min(0.3 * tolerance / sensitivity_, 3e-4 * deviation_of(terms))) {}

  /// Returns the estimate from this level and the one before.
  Estimate refine() {
    const Jet coarse = held_;
    const double coarse_today = boundary_.log_today;
    // The finest level is reached only if the others differ, perhaps for want of iterations.
    const bool is_finest = boundary_.level + 2 == cpu::ExerciseBoundary::levels;
    cpu::refine_boundary(put_, is_finest ? 0.1 * enough_ : enough_, boundary_);
    held_ = hold();
    if (boundary_.level == 0) return {};

    const double distance = log_spot_ - boundary_.log_today;
    const double doubt = 2 * (std::abs(boundary_.log_today - coarse_today) +
                              boundary_.change_today + boundary_.change);
    if (distance < -doubt) return exercised(terms_);
    const double floor = 1e-10 * (scale_ + std::abs(held_.value));
    const auto figure = [](double fine, double rough) {
      return Figure{fine, std::abs(fine - rough)};
    };
    Estimate estimate{.price = {held_.value, std::abs(held_.value - coarse.value) +
                                                 sensitivity_ * boundary_.change + floor},
                      .slope = figure(held_.slope, coarse.slope),
                      .curve = figure(held_.curve, coarse.curve),
                      .theta = figure(theta_of(terms_, held_), theta_of(terms_, coarse))};
    if (distance < 0.01 * deviation_of(terms_)) beside_boundary(distance, doubt, estimate);
    return estimate;
  }

 private:
  [[nodiscard]] Jet hold() const {
    const Jet premium =
        cpu::exercise_premium(put_, boundary_, std::max(log_spot_, boundary_.log_today));
    const double slope = is_call_ ? premium.value - premium.slope : premium.slope;
    return {european_.value + scale_ * premium.value, european_.slope + scale_ * slope,
            european_.curve + scale_ * premium.curve};
  }

  /// On the boundary theta is zero, so the equation gives gamma. Very near to it that is more
  /// accurate than the integrals, whose peak may then lie between the points of both levels.
  void beside_boundary(double distance, double doubt, Estimate& estimate) const {
    const Estimate payoff = exercised(terms_);
    const double variance = terms_.volatility * terms_.volatility;
    const double deviation = deviation_of(terms_);
    const double curve = 2 * cost_of_waiting(terms_) / variance;
    const double change = 2 * (std::abs(terms_.rate) + std::abs(terms_.dividend)) / variance;
    const double curve_error = (distance + doubt) * std::abs(curve) * (2 + change + 2 / deviation);
    if (distance > 5e-4 * deviation && distance > doubt && estimate.curve.error < curve_error)
      return;
    const double rise = curve * std::max(distance, 0.0);
    const double rise_error = std::abs(curve) * doubt + curve_error * (distance + doubt);
    estimate = {.price = {payoff.price.value + 0.5 * rise * distance,
                          payoff.price.error + rise_error * (std::abs(distance) + doubt)},
                .slope = {payoff.slope.value + (is_call_ ? -rise : rise), rise_error}};
    if (distance > doubt) estimate.curve = {curve, curve_error};
    // Gamma jumps on the boundary, and does not exist there.
    const bool is_finest = boundary_.level + 1 == cpu::ExerciseBoundary::levels;
    if (distance <= doubt && is_finest && doubt < 3e-4 * deviation) estimate.curve.error = 0;
  }

  const Terms& terms_;
  cpu::UnitPut put_;
  bool is_call_;
  double scale_;     ///< the put's strike
  double log_spot_;  ///< of the unit put
  Jet european_;
  double sensitivity_;  ///< a bound on the price's derivative with respect to ln B
  double enough_;
  cpu::ExerciseBoundary boundary_;
  Jet held_;
};

}  // namespace

bool can_iterate_boundary(const Terms& terms) {
  const Claim& claim = terms.claim;
  if (terms.dates != Terms::american || !terms.is_plain() || terms.rule != Rule::gaussian ||
      terms.half_spread != 0 || claim.calls == claim.puts) {
    return false;
  }
  const cpu::UnitPut put = unit_put(terms);
  const double deviation = deviation_of(terms);
  return put.rate * put.maturity >= 1e-7 && deviation >= 1e-3 && deviation <= 3 &&
         std::abs(put.rate - put.yield) * put.maturity <= 4 * deviation &&
         std::max(put.rate, -4 * put.yield) * put.maturity <= 4;
}

Estimate iterate_boundary(const Terms& terms, Goal goal) {
  goal.wanted = std::min(goal.wanted, Wanted::delta_and_gamma);
  const Accuracy accuracy(terms, goal);
  BoundaryIteration iteration(terms, goal.tolerance);
  Estimate estimate;
  for (int level = 0; level < cpu::ExerciseBoundary::levels && !accuracy.accepts(estimate); ++level)
    estimate = iteration.refine();
  estimate.method = Quote::Method::boundary_iteration;
  return estimate;
}

}  // namespace yoke::pricing
