#include "pricing/implicit/mesh.hpp"

#include <algorithm>

#include "pricing/plan.hpp"
#include "pricing/stages.hpp"

namespace yoke::pricing::implicit {
namespace {

bool is_american(const Terms& terms) {
  return terms.dates == Terms::american;
}

double carry_of(const Period& period) {
  return period.rate - period.dividend;
}

double greatest_carry(const Terms& terms) {
  return greatest(terms, [](const Period& period) { return std::abs(carry_of(period)); });
}

/// Whether the carry takes a call or a put away from exercise, so that it is exercised soon or
/// never.
bool drifts_from_exercise(const Terms& terms) {
  if (!terms.claim.is_convex() || !terms.is_plain()) return false;
  return terms.claim.calls == 0
             ? terms.rate >= std::max(terms.dividend, 0.0)
             : terms.claim.puts == 0 && terms.dividend >= std::max(terms.rate, 0.0);
}

/// Nodes that follow the forward price remove the drift term. A barrier needs fixed nodes. So does
/// an exercise boundary that is fixed, as at a peak or a jump, and they serve if the drift is
/// small.
bool needs_fixed_nodes(const Terms& terms) {
  const bool is_carry_small = greatest_carry(terms) * terms.maturity <= 2 * deviation_of(terms);
  const bool stands_still =
      !terms.claim.is_convex() || drifts_from_exercise(terms) || is_carry_small;
  return terms.barrier.side != 0 || (is_american(terms) && stands_still);
}

/// The largest drift of the log price relative to a node.
double relative_drift(const Period& period, bool moves) {
  return (moves ? 0 : std::abs(carry_of(period))) + std::abs(period.half_spread);
}

double relative_drift(const Terms& terms, bool moves) {
  return greatest(terms, [&](const Period& period) { return relative_drift(period, moves); });
}

/// How far the dividends can lower the log price, within `reach` standard deviations.
double fall_by_dividends(const Terms& terms, double reach) {
  DividendShifts shifts(terms, reach);
  Accrual so_far;
  for (int k = 0; k < terms.period_count; ++k) {
    const Period& period = terms.periods[k];
    so_far.add(period, period.length);
    shifts.add(period.end.dividend, so_far.variance, so_far.drift() - std::abs(so_far.charge));
  }
  return -shifts.low();
}

/// How far the mesh reaches to one side, 1 or -1. The log price rises by x with probability at most
/// exp(-x), so 32 beyond the strikes is enough for any volatility.
double reach_to(double side, const Terms& terms, bool moves, double detail) {
  const double deviation = deviation_of(terms);
  const auto distance_to = [&](double price) { return side * std::log(price / terms.spot); };
  const double to_strikes =
      std::max({0.0, distance_to(terms.claim.strike), distance_to(terms.claim.anchor()),
                terms.barrier.side != 0 ? distance_to(terms.barrier.level) : 0});
  const double limit = to_strikes + greatest_carry(terms) * terms.maturity + 32;
  const double slip = greatest(terms, [&](const Period& period) {
    return (moves ? 0 : side * carry_of(period)) + std::abs(period.half_spread);
  });
  return std::min(deviation * (6.5 + 0.5 * deviation), limit) + 2 * detail +
         1.5 * std::max(slip, 0.0) * terms.maturity +
         (side < 0 ? fall_by_dividends(terms, 6.5) : 0);
}

/// The standard deviation of the log price at the first event that leaves a kink, or at maturity.
double deviation_to_kink(const Terms& terms) {
  Accrual so_far;
  for (int k = 0; k < terms.period_count; ++k) {
    const Period& period = terms.periods[k];
    so_far.add(period, period.length);
    const bool has_kink =
        period.end.is_exercise_date || (period.end.dividend > 0 && terms.barrier.side != 0);
    if (has_kink) return std::min(3 * std::sqrt(so_far.variance), deviation_of(terms));
  }
  return deviation_of(terms);
}

}  // namespace

double detail_of(const Terms& terms) {
  // A drift v creates a boundary layer of width s^2 / 2 v.
  const bool has_boundary = is_american(terms) || terms.barrier.side != 0;
  const double layer =
      0.5 * terms.volatility * terms.volatility / relative_drift(terms, !has_boundary);
  return std::fmin(layer, (has_boundary ? 0.2 : 0.7) * std::min(deviation_to_kink(terms), 2.0));
}

Mesh::Mesh(const Terms& terms, double detail)
    : moves_(!needs_fixed_nodes(terms)), is_stationary_(!moves_) {
  place_nodes(terms, detail);
  if (terms.period_count == 0) {
    const int dates = std::max(terms.dates, 1);
    Period period = terms.period(0);
    period.length /= dates;
    period.end.is_exercise_date = true;
    spans_.assign(dates, span_of(period, terms, true));
  }
  for (int k = 0; k < terms.period_count; ++k)
    spans_.push_back(span_of(terms.periods[k], terms, k == 0));
  for (const Span& span : spans_) steps_ += span.steps;
}

void Mesh::place_nodes(const Terms& terms, double detail) {
  const double slip =
      relative_drift(terms, moves_) * terms.maturity + std::min(fall_by_dividends(terms, 0), 3.0);
  space_ = {detail, std::min(3.0, 3 * std::max(deviation_of(terms), detail) + slip / 8)};
  // The cells must resolve the diffusion between two dates.
  const double relative_deviation =
      std::max(deviation_of(terms), 1.0) / std::sqrt(std::max(terms.dates, 1));
  spacing_ =
      0.25 * std::min({1.0, 6 * relative_deviation, 8 / std::sqrt(crowding_of_events(terms))});
  double below = reach_to(-1, terms, moves_, detail);
  double above = reach_to(1, terms, moves_, detail);
  const auto is_inside = [&](double offset) { return offset > -below && offset < above; };
  const auto leave_a_cell = [&](double offset) {
    if (offset != 0) space_.fine = std::min(space_.fine, std::abs(offset) / spacing_);
  };

  const double growth = moves_ ? (terms.rate - terms.dividend) * terms.maturity : 0;
  const double anchor = std::log(terms.claim.anchor() / terms.spot) - growth;
  const double barrier = std::log(terms.barrier.level / terms.spot);
  const bool has_barrier = terms.barrier.side != 0 && is_inside(barrier);
  const bool is_cut_off = terms.barrier.knocks_out() && terms.barrier.side * (anchor - barrier) > 0;
  const bool has_anchor =
      is_american(terms) && !terms.claim.is_convex() && is_inside(anchor) && !is_cut_off;
  if (has_anchor) leave_a_cell(anchor);
  if (has_barrier) leave_a_cell(barrier);
  if (has_anchor && has_barrier) {
    pin_both(anchor, barrier);
  } else if (has_barrier) {
    barrier_cells_ = pin_first(barrier);
  } else if (is_inside(anchor)) {
    const int cells = pin_first(anchor);
    if (has_anchor) anchor_cells_ = cells;
  }
  if (has_barrier && terms.barrier.knocks_out()) (barrier > 0 ? above : below) = std::abs(barrier);
  const int spare = bend_ == 0 ? 1 : 2;
  cells_below_ = static_cast<int>(std::ceil(space_.inverse(below) / spacing_)) + spare;
  cells_above_ = static_cast<int>(std::ceil(space_.inverse(above) / spacing_)) + spare;
}

void Mesh::pin_both(double anchor, double barrier) {
  const bool is_anchor_first = std::abs(anchor) < std::abs(barrier);
  const int first = pin_first(is_anchor_first ? anchor : barrier);
  const int second = std::abs(anchor - barrier) < 1e-9
                         ? first
                         : pin_second(is_anchor_first ? barrier : anchor, first);
  anchor_cells_ = is_anchor_first ? first : second;
  barrier_cells_ = is_anchor_first ? second : first;
}

/// Changes the spacing so that a node has this offset, and returns its cells from the spot.
int Mesh::pin_first(double offset) {
  const int cells = static_cast<int>(std::round(space_.inverse(offset) / spacing_));
  if (cells != 0) spacing_ = space_.inverse(offset) / cells;
  return cells;
}

/// The same for a further offset, by changing only the cells that lead up to it.
int Mesh::pin_second(double offset, int first) {
  const int side = offset > 0 ? 1 : -1;
  const double position = space_.inverse(offset);
  bend_from_ = first * side > 0 ? first : 0;
  bend_to_ = static_cast<int>(std::round(position / spacing_));
  if (bend_to_ == bend_from_) bend_to_ += side;
  bend_ = position - bend_to_ * spacing_;
  return bend_to_;
}

double Mesh::offset(int j) const {
  const int cells = j - spot_node();
  const double bent =
      bend_ == 0 ? 0 : std::clamp(1.0 * (cells - bend_from_) / (bend_to_ - bend_from_), 0.0, 1.0);
  return space_.at(cells * spacing_ + bent * bend_);
}

Mesh::Span Mesh::span_of(const Period& period, const Terms& terms, bool is_first) const {
  const double length = period.length;
  Stretching time{0.5 * length, 0.5 * length};
  // The steps near today must resolve an exercise boundary's motion across the finest cells.
  if (is_american(terms) && is_first)
    time.fine = std::min(time.coarse, 2 * space_.fine / std::abs(drift(period)));
  const double extent = time.inverse(length);

  // Six steps for the whole life, and more for a kink that crosses the nodes.
  const double share =
      std::fmax(length / terms.maturity, period.variance() / to_maturity(terms).variance);
  const double for_diffusion = 2.99 * extent * std::sqrt(share);
  const bool has_crossing = !is_stationary_ || !drifts_from_exercise(terms);
  const double for_crossing =
      has_crossing ? 2 * relative_drift(period, moves_) * length / space_.coarse : 0;
  const double variance = is_american(terms) ? 0 : period.variance();
  const double steps = for_diffusion + for_crossing + 3 * growth_rate(period, terms) * length +
                       std::min(variance / 2, 4.0);
  return {period, time, extent, static_cast<int>(std::ceil(steps))};
}

/// The fastest growth of the unknown, which is discounted unless the payoff is stationary.
double Mesh::growth_rate(const Period& period, const Terms& terms) const {
  if (is_stationary_)
    return -std::min({period.rate - std::abs(period.half_spread), period.dividend, 0.0});
  return relative_drift(period, moves_) + (is_american(terms) ? std::abs(period.rate) / 3 : 0);
}

void Mesh::refine() {
  spacing_ /= 2;
  for (int* count : {&cells_below_, &cells_above_, &bend_from_, &bend_to_, &steps_}) *count *= 2;
  for (std::optional<int>* cells : {&anchor_cells_, &barrier_cells_}) {
    if (*cells) **cells *= 2;
  }
  for (Span& span : spans_) span.steps *= 2;
}

double Mesh::Span::time(int n) const {
  // After a kink the value changes as the square root of the time, so the steps grow in proportion
  // to n.
  const double share = 1.0 * n / steps;
  return stretching.at(extent * (1 - share * share));
}

double Mesh::numerical_diffusion(const Terms& terms) const {
  const double upwind = relative_drift(terms, moves_) * terms.maturity * space_.coarse * spacing_;
  const double cell = space_.fine * spacing_;
  const double deviation = deviation_of(terms);
  return std::sqrt(std::max(0.0, std::max(upwind, cell * cell) - deviation * deviation));
}

std::vector<Node> nodes_of(const Mesh& mesh, const Terms& terms) {
  std::vector<Node> nodes(mesh.nodes());
  double last_offset = 0;
  for (int j = 0; j < mesh.nodes(); ++j) {
    const double offset = mesh.offset(j);
    nodes[j].price = j == mesh.anchor_node()    ? terms.claim.anchor()
                     : j == mesh.barrier_node() ? terms.barrier.level
                                                : terms.spot * std::exp(offset);
    if (j > 0) {
      Node& below = nodes[j - 1];
      below.up = std::expm1(offset - last_offset);
      if (j > 1) below.per_volume = 1 / (below.down * below.up * (below.down + below.up));
      nodes[j].down = below.up / (1 + below.up);
    }
    last_offset = offset;
  }
  return nodes;
}

}  // namespace yoke::pricing::implicit
