#include "pricing/estimate.hpp"

#include <algorithm>
#include <cfloat>

#include "pricing/plan.hpp"

namespace yoke::pricing {
namespace {

/// A Greek's allowed error: the first fraction of its value or, near zero, the second of its
/// typical size. Errors are only estimated, so these are half of the documented limits.
constexpr double share_of_greek = 5e-3;
constexpr double share_of_usual_size = 1e-4;

}  // namespace

Accuracy::Accuracy(const Terms& terms, Goal goal)
    : spot_(terms.spot), tolerance_(goal.tolerance), wanted_(static_cast<int>(goal.wanted)) {
  // At the money, the value changes by about `change` when the log price moves by `move`.
  const double move = std::clamp(deviation_of(terms), 0.01, 1.0);
  const double change = 0.4 * (terms.claim.digital != 0 ? 1 : terms.spot * move);
  const double slope = change / move;
  const double time = terms.maturity;
  usual_sizes_ = {change,        slope,       slope / move, slope * std::sqrt(time),
                  change / time, slope * time};
}

bool Accuracy::accepts(const Estimate& estimate, int figure) const {
  const auto [value, error] = estimate.*all_figures[figure];
  if (figure == 0) return std::isfinite(value) && error <= tolerance_.for_price(value);
  return std::isfinite(error) && error <= std::fmax(share_of_greek * std::abs(value),
                                                    share_of_usual_size * usual_sizes_[figure]);
}

bool Accuracy::accepts(const Estimate& estimate) const {
  for (int figure = 0; figure < wanted_; ++figure) {
    if (!accepts(estimate, figure)) return false;
  }
  return true;
}

void Accuracy::complete(Estimate& estimate, const Estimate& other) const {
  for (int figure = 0; figure < wanted_; ++figure) {
    Figure& own = estimate.*all_figures[figure];
    const Figure& offered = other.*all_figures[figure];
    if (accepts(estimate, figure) || !(accepts(other, figure) || offered.error < own.error))
      continue;
    own = offered;
    if (figure == 0) estimate.method = other.method;
  }
}

Quote Accuracy::quote(const Estimate& estimate) const {
  if (!accepts_price(estimate)) return {.error = estimate.price.error, .method = estimate.method};
  const auto greek = [&](int figure) {
    const bool is_given = figure < wanted_ && accepts(estimate, figure);
    return is_given ? (estimate.*all_figures[figure]).value : Quote::empty;
  };
  return {.price = estimate.price.value,
          .delta = greek(1) / spot_,
          .gamma = greek(2) / (spot_ * spot_),
          .error = estimate.price.error,
          .vega = greek(3),
          .theta = greek(4),
          .rho = greek(5),
          .method = estimate.method};
}

Estimate exercised(const Terms& terms) {
  const Claim& claim = terms.claim;
  const Jet payoff = claim.at(terms.spot);
  // A spot or a strike in decimals is rounded, and so is the price when it is printed.
  const double legs = std::abs(payoff.slope) + std::abs(claim.calls2) * terms.spot;
  const double rounding = DBL_EPSILON * (32 * std::abs(payoff.value) + 2 * legs);
  const bool is_smooth = !claim.is_strike(terms.spot);
  return {.price = {payoff.value, rounding},
          .slope = {is_smooth ? payoff.slope : Quote::empty, 0},
          .curve = {is_smooth ? 0 : Quote::empty, 0},
          .vega = {0, 0},
          .theta = {0, 0},
          .rho = {0, 0}};
}

double cost_of_waiting(const Terms& terms) {
  return theta_of(terms, terms.claim.at(terms.spot));
}

}  // namespace yoke::pricing
