#include "bsde/book/implicit/mesh.hpp"

#include <algorithm>

#include "bsde/book/plan.hpp"

namespace yoke::bsde::implicit {
namespace {

bool is_american(const Terms& terms) {
  return terms.dates == Terms::american;
}

double carry_of(const Terms& terms) {
  return terms.rate - terms.dividend;
}

/// Whether the carry takes a call or a put away from exercise, so that it is exercised soon or
/// never.
bool drifts_from_exercise(const Terms& terms) {
  if (!terms.claim.is_convex()) return false;
  return terms.claim.calls == 0
             ? terms.rate >= std::max(terms.dividend, 0.0)
             : terms.claim.puts == 0 && terms.dividend >= std::max(terms.rate, 0.0);
}

/// Nodes that follow the forward price leave no drift to approximate. An American option's stand
/// still if its exercise boundary does, as on a peak or a jump, or if there is little to follow.
double drift_for(const Terms& terms) {
  const bool is_carry_small = std::abs(carry_of(terms)) * terms.maturity <= 2 * deviation_of(terms);
  const bool stands_still =
      !terms.claim.is_convex() || drifts_from_exercise(terms) || is_carry_small;
  return is_american(terms) && stands_still ? 0 : carry_of(terms);
}

/// The greatest rate at which the log price leaves a node that moves at `drift`.
double slip_rate(const Terms& terms, double drift) {
  return std::abs(carry_of(terms) - drift) + std::abs(terms.half_spread);
}

/// How far the mesh reaches to one side, 1 or -1. A price has no more than the chance exp(-x) to
/// rise by x in the log, so 32 beyond the strikes will do for any volatility.
double reach_to(double side, const Terms& terms, double drift, double detail) {
  const double deviation = deviation_of(terms);
  const double to_strikes = std::max(side * std::log(terms.claim.strike / terms.spot),
                                     side * std::log(terms.claim.anchor() / terms.spot));
  const double limit = std::max(to_strikes, 0.0) + std::abs(carry_of(terms)) * terms.maturity + 32;
  const double slip = side * (carry_of(terms) - drift) + std::abs(terms.half_spread);
  return std::min(deviation * (6.5 + 0.5 * deviation), limit) + 2 * detail +
         1.5 * std::max(slip, 0.0) * terms.maturity;
}

}  // namespace

double detail_of(const Terms& terms) {
  // A drift v against a boundary leaves a layer of width s^2 / 2 v.
  const double slip = slip_rate(terms, is_american(terms) ? 0 : carry_of(terms));
  const double layer = 0.5 * terms.volatility * terms.volatility / slip;
  return std::fmin(layer, (is_american(terms) ? 0.2 : 0.7) * std::min(deviation_of(terms), 2.0));
}

Mesh::Mesh(const Terms& terms, double detail)
    : drift_(drift_for(terms)),
      is_stationary_(is_american(terms) && drift_ == 0),
      periods_(std::max(terms.dates, 1)) {
  place_nodes(terms, detail);
  place_times(terms);
}

void Mesh::place_nodes(const Terms& terms, double detail) {
  const double slip = slip_rate(terms, drift_) * terms.maturity;
  space_ = {detail, std::min(3.0, 3 * std::max(deviation_of(terms), detail) + slip / 8)};
  // The cells must resolve what the volatility does between two dates.
  const double relative_deviation = std::max(deviation_of(terms), 1.0) / std::sqrt(periods_);
  spacing_ = 0.25 * std::min(1.0, 6 * relative_deviation);
  const double below = reach_to(-1, terms, drift_, detail);
  const double above = reach_to(1, terms, drift_, detail);

  const double anchor = std::log(terms.claim.anchor() / terms.spot) - drift_ * terms.maturity;
  if (anchor > -below && anchor < above) {
    has_anchor_ = is_american(terms) && !terms.claim.is_convex();
    if (has_anchor_ && anchor != 0) space_.fine = std::min(detail, std::abs(anchor) / spacing_);
    cells_to_anchor_ = static_cast<int>(std::round(space_.inverse(anchor) / spacing_));
    if (cells_to_anchor_ != 0) spacing_ = space_.inverse(anchor) / cells_to_anchor_;
  }
  cells_below_ = static_cast<int>(std::ceil(space_.inverse(below) / spacing_)) + 1;
  cells_above_ = static_cast<int>(std::ceil(space_.inverse(above) / spacing_)) + 1;
}

void Mesh::place_times(const Terms& terms) {
  const double length = terms.maturity / periods_;
  time_ = {0.5 * length, 0.5 * length};
  // Today's steps must be short enough to see an exercise boundary pass the finest cells.
  if (is_american(terms)) time_.fine = std::min(time_.coarse, 2 * space_.fine / std::abs(drift_));
  period_ = time_.inverse(length);

  // Six steps for the whole life, and more for a kink that crosses the nodes.
  const double for_diffusion = 2.99 * period_ / std::sqrt(periods_);
  const bool has_crossing = !is_stationary_ || !drifts_from_exercise(terms);
  const double for_crossing =
      has_crossing ? 2 * slip_rate(terms, drift_) * length / space_.coarse : 0;
  const double period_variance =
      is_american(terms) ? 0 : terms.volatility * terms.volatility * length;
  steps_ =
      static_cast<int>(std::ceil(for_diffusion + for_crossing + 3 * growth_rate(terms) * length +
                                 std::min(period_variance / 2, 4.0)));
}

/// The fastest growth of the unknown, which is discounted unless the payoff is stationary.
double Mesh::growth_rate(const Terms& terms) const {
  if (is_stationary_)
    return -std::min({terms.rate - std::abs(terms.half_spread), terms.dividend, 0.0});
  return slip_rate(terms, drift_) + (is_american(terms) ? std::abs(terms.rate) / 3 : 0);
}

void Mesh::refine() {
  spacing_ /= 2;
  for (int* count : {&cells_below_, &cells_above_, &cells_to_anchor_, &steps_}) *count *= 2;
}

double Mesh::time(int n) const {
  // After a kink the value changes as the root of the time, so the steps grow in proportion to n.
  const double share = 1.0 * n / steps_;
  return time_.at(period_ * (1 - share * share));
}

double Mesh::numerical_diffusion(const Terms& terms) const {
  const double upwind = slip_rate(terms, drift_) * terms.maturity * space_.coarse * spacing_;
  const double cell = space_.fine * spacing_;
  const double deviation = deviation_of(terms);
  return std::sqrt(std::max(0.0, std::max(upwind, cell * cell) - deviation * deviation));
}

std::vector<Node> nodes_of(const Mesh& mesh, const Terms& terms) {
  std::vector<Node> nodes(mesh.nodes());
  double last_offset = 0;
  for (int j = 0; j < mesh.nodes(); ++j) {
    const double offset = mesh.offset(j);
    nodes[j].price = j == mesh.anchor_node() ? terms.claim.anchor() : terms.spot * std::exp(offset);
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

}  // namespace yoke::bsde::implicit
