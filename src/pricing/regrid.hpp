#pragma once

// From the grid of one stage of a sweep to that of the stage before it. Across a dividend D,
//
//   V(t-, S) = V(t+, max(S - D, 0)).

#include "pricing/grid.hpp"
#include "pricing/interpolation.hpp"
#include "pricing/rough_cell.hpp"

namespace yoke::pricing {

/// Where an option's value is smooth around `position`, on a fixed grid. `is_pending` for a
/// knock-in that has not touched its barrier.
YOKE_HOST_DEVICE SmoothRange smooth_range(const Terms& terms, const Grid& grid, bool is_pending,
                                          double position) {
  SmoothRange range;
  if (terms.rule == Rule::gaussian) return range;
  if (is_pending || terms.barrier.knocks_out()) range.cut(grid.barrier_node, -terms.barrier.side);
  if (!is_pending && terms.dates == Terms::american && grid.anchor == terms.claim.anchor()) {
    SmoothRange beside = range;
    beside.cut(grid.anchor_node, position >= grid.anchor_node ? 1 : -1);
    if (beside.high - beside.low >= 6) return beside;
  }
  return range;
}

/// The value just after an event, at any price.
struct LaterValue {
  static constexpr int points = Resampling::points;

  const Terms& terms;
  const Grid& grid;
  const double* values;  ///< on that grid; null at maturity
  double log_anchor;     ///< with the grid's growth
  double at_zero;
  bool is_pending;

  [[nodiscard]] YOKE_HOST_DEVICE double at(double price) const {
    if (price <= 0) return at_zero;
    if (values == nullptr) return is_pending ? terms.barrier.rebate : terms.claim.at(price).value;
    double position = grid.anchor_node + (std::log(price) - log_anchor) / grid.spacing;
    // Below the grid the value is taken to be linear in the price.
    if (position < 0) return at_zero + (values[0] - at_zero) * std::exp(position * grid.spacing);
    const SmoothRange range = smooth_range(terms, grid, is_pending, position);
    const double last = grid.nodes - 1;
    position = clamp(clamp(position, range.low, range.high), 0, last);
    const int centred = static_cast<int>(position) - (points / 2 - 1);
    const double first = clamp(range.fit(centred, points - 1), -points, last);
    return interpolate<points>(values + static_cast<int>(first), 1, position - first, 1).value;
  }

  static YOKE_HOST_DEVICE double clamp(double x, double low, double high) {
    return x < low ? low : x > high ? high : x;
  }
};

/// The value just before an event, at any price that has not touched the barrier.
struct EarlierValue {
  const LaterValue& own;
  const LaterValue& knocked_in;
  Event event;

  [[nodiscard]] YOKE_HOST_DEVICE_OUTLINED Sample<double> operator()(double price) const {
    const Terms& terms = own.terms;
    const double after = price - event.dividend;
    const bool touches = event.dividend > 0 && terms.barrier.side < 0 &&
                         (own.is_pending || !terms.barrier.knocks_in) &&
                         terms.barrier.is_touched_at(after);
    const double held =
        touches && !own.is_pending ? terms.barrier.rebate : (touches ? knocked_in : own).at(after);
    if (own.is_pending || !event.is_exercise_date) return {held, -1};
    const double payoff = terms.claim.at(price).value;
    return {payoff > held ? payoff : held, payoff - held};
  }
};

struct LogCell {
  double low;
  double high;
  double spacing;

  [[nodiscard]] YOKE_HOST_DEVICE double price_at(double u) const {
    return low * std::exp(u * spacing);
  }
  [[nodiscard]] YOKE_HOST_DEVICE double share_of(double price) const {
    return std::log(price / low) / spacing;
  }
};

/// What node j of a fixed grid needs for the kinks and jumps in the two cells beside it.
YOKE_HOST_DEVICE double rough_term_at(const EarlierValue& earlier, const Breaks& breaks,
                                      const Grid& grid, const double* prices, const double* values,
                                      const double* gains, int j) {
  double sum = 0;
  for (int cell = j - 1; cell <= j; ++cell) {
    const double low = prices[cell];
    const double high = prices[cell + 1];
    if ((gains[cell] > 0) == (gains[cell + 1] > 0) && !breaks.has_any(low, high)) continue;
    const CellTerms<double> terms = missed_in_cell<double>(
        LogCell{low, high, grid.spacing}, breaks, {values[cell], values[cell + 1]}, earlier);
    sum += cell < j ? terms.right : terms.left;
  }
  return sum;
}

}  // namespace yoke::pricing
