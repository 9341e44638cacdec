#pragma once

// Sampling a function at the nodes gives an error that depends on where its kinks and jumps lie in
// their cells, which no extrapolation removes. So the nodes of such a cell also get the integral of
// what linear interpolation misses, weighted by their hat functions.

#include "pricing/terms.hpp"

namespace yoke::pricing {

/// The value just before an event, and what exercise then gains over holding.
template <class Value>
struct Sample {
  Value value;
  double gain;
};

/// The prices at which the value just before an event may have a kink or a jump, besides the roots
/// of the gain.
struct Breaks {
  static constexpr int count = 6;

  YOKE_HOST_DEVICE Breaks(const Terms& terms, double dividend)
      : prices{terms.claim.strike,
               terms.claim.anchor(),
               terms.claim.strike + dividend,
               terms.claim.anchor() + dividend,
               terms.barrier.level + dividend,
               dividend},
        jump_from_exercise(terms.dates == Terms::american && terms.barrier.knocks_out() &&
                                   terms.barrier.side < 0 && dividend > 0
                               ? terms.barrier.level + dividend
                               : 0) {}

  [[nodiscard]] YOKE_HOST_DEVICE bool has_any(double low, double high) const {
    bool found = false;
    for (const double price : prices) found = found || (low <= price && price <= high);
    return found;
  }

  /// The lowest one above `low`, or else `high`.
  [[nodiscard]] YOKE_HOST_DEVICE double next(double low, double high) const {
    for (const double price : prices) high = price > low && price < high ? price : high;
    return high;
  }

  double prices[count];  // NOLINT(modernize-use-default-member-init): they come from arguments
  /// Below this price an American knock-out is exercised, since the dividend would end it.
  double jump_from_exercise;
};

/// What the two ends of a cell get, for cells of one width.
template <class Value>
struct CellTerms {
  Value left{};
  Value right{};
};

/// `cell` has the prices `low` and `high` at its ends, and maps between prices and the grid's
/// coordinate u, from 0 to 1. `sample(price)` returns a `Sample`.
template <class Value, class Cell, class Sampler>
YOKE_HOST_DEVICE CellTerms<Value> missed_in_cell(const Cell& cell, const Breaks& breaks,
                                                 const CellTerms<Value>& sampled, Sampler sample) {
  // The two Gauss-Legendre points lie this fraction of an interval from its middle.
  constexpr double gauss_offset = 0.28867513459481287;
  CellTerms<Value> sums;
  const auto add = [&](double u, const Value& mass) {
    sums.left = sums.left + mass * (1 - u);
    sums.right = sums.right + mass * u;
  };
  const auto excess = [&](double u) {
    return sample(cell.price_at(u)).value + sampled.left * (u - 1) + sampled.right * -u;
  };
  const auto integrate = [&](double from, double width) {
    const double middle = from + 0.5 * width;
    const Value before = excess(middle - gauss_offset * width);
    const Value after = excess(middle + gauss_offset * width);
    add(middle - gauss_offset * width, before * (0.5 * width));
    add(middle + gauss_offset * width, after * (0.5 * width));
    // The smooth cells get nothing for their curvature, of which -1/12 is missed. Nor may this one.
    if (width > 1e-3) add(middle, (before + after + excess(middle) * -2.0) * (1 / width));
  };
  double from = 0;
  for (double price = cell.low; price < cell.high;) {
    price = breaks.next(price, cell.high);
    const double to = price < cell.high ? cell.share_of(price) : 1;
    const auto gain_at = [&](double u) { return sample(cell.price_at(u)).gain; };
    const double third = (to - from) / 3;
    const double gain = gain_at(from + third);
    const double root = from + third + third * gain / (gain - gain_at(to - third));
    const double split = root > from && root < to ? root : from;
    if (split > from) integrate(from, split - from);
    integrate(split, to - split);
    from = to;
  }
  if (cell.low >= breaks.jump_from_exercise || breaks.jump_from_exercise > cell.high) return sums;
  // The next step's exercise would undo a term that lowers the exercised node. Averaging over the
  // hat functions never does, and differs from the above by the same wherever the jump lies.
  const Value shift = (sampled.right + sampled.left * -1.0) * (1.0 / 6);
  return {sums.left + shift, sums.right + shift * -1.0};
}

}  // namespace yoke::pricing
