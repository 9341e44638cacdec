#pragma once

// The theta scheme of Zhao, Chen and Peng for one contract. With P the discounted expectation over
// a step h, and f the driver's nonlinear part,
//
//   Y(n) = P[Y + h/2 f](n+1) + h/2 f(n),   where f(n) is taken at the forecast P[Y + h f](n+1).
//
// The step back from a payoff, which has no Z, puts all the weight on f(n) instead. The first of
// all is taken in closed form, which smooths the payoff.
//
// A `Team` makes the passes over the nodes: a vector unit, or a block of a GPU. `NodeByNode`
// defines them.

#include "bsde/book/grid.hpp"
#include "bsde/kink.hpp"

namespace yoke::bsde {

/// The value at `position` of the quartic through nodes 0 to 4, in Newton's form.
YOKE_PORTABLE Jet interpolate(const double* values, double position, double spacing) {
  double differences[5] = {values[0], values[1], values[2], values[3], values[4]};
  for (int order = 1; order < 5; ++order) {
    for (int k = 4; k >= order; --k) differences[k] = (differences[k] - differences[k - 1]) / order;
  }
  Jet jet;
  for (int k = 4; k >= 0; --k) {
    jet.curve = jet.curve * (position - k) + 2 * jet.slope;
    jet.slope = jet.slope * (position - k) + jet.value;
    jet.value = jet.value * (position - k) + differences[k];
  }
  return {jet.value, jet.slope / spacing, (jet.curve / spacing - jet.slope) / spacing};
}

struct NodeRange {
  int first = 0;
  int count = 0;
};

template <int taps, class Team>
class Sweep {
 public:
  YOKE_PORTABLE Sweep(const Terms& terms, Task task, Team team, double* workspace)
      : terms_(terms),
        steps_(task.steps),
        grid_(terms, task.steps, task.nodes),
        strike_offset_(std::log(terms.claim.strike / grid_.anchor) / grid_.spacing),
        drift_per_step_(grid_.drift * grid_.step / grid_.spacing),
        team_(team),
        value_(workspace + margin),
        mean_(value_ + row_size(task.nodes)),
        forecast_(mean_ + row_size(task.nodes)),
        cash_(forecast_ + row_size(task.nodes)),
        level_(cash_ + row_size(task.nodes)) {}

  /// Of a team of threads, only the first gets the clearance.
  YOKE_PORTABLE SweepResult run() {
    const Stencil<taps> stencil(terms_, grid_);
    const bool is_linear = terms_.half_spread == 0;
    const int period = terms_.dates == Terms::american ? 1 : steps_ / terms_.dates;
    const double from_odd = std::exp(-grid_.drift * grid_.step - stagger(1));
    const double from_even = std::exp(-grid_.drift * grid_.step + stagger(1));
    Obstacle obstacle = take_first_step();
    double clearance = SweepResult::max_clearance;
    int narrower_from = time_to_narrow();
    for (int n = steps_ - 1, since_date = 1;; --n, ++since_date) {
      const bool is_date = since_date == period;
      if (is_linear) {
        double* const old = value_;
        value_ = mean_;
        mean_ = old;
      } else {
        drive(since_date == 1 ? 1 : 0.5, is_date);
      }
      if (n == 0) return {value_at_spot(), clearance};
      if (is_date) {
        exercise(obstacle, n);
        since_date = 0;
      }
      if (n == 1 && terms_.dates == Terms::american) {
        team_.each(0, 1, [&](int) { clearance = distance_to_boundary(cash_); });
      }
      if (n < narrower_from) {
        narrow();
        narrower_from = time_to_narrow();
      }
      obstacle.growth *= n % 2 == 1 ? from_odd : from_even;
      const int shift = drifts ? (n - 1) % 2 : 0;
      if (is_linear) {
        team_.expect(grid_.nodes, stencil, value_ + shift, mean_);
      } else {
        const double* const forecast = is_date ? value_ : forecast_;
        team_.expect(grid_.nodes, stencil, value_ + shift, forecast + shift, mean_, cash_);
      }
    }
  }

 private:
  static constexpr bool drifts = taps == gaussian_taps;

  [[nodiscard]] YOKE_PORTABLE double stagger(int time) const {
    return drifts && time % 2 == 1 ? 0.5 * grid_.spacing : 0;
  }

  /// The paths from the spot spread as the root of the time, so the grid can narrow towards today.
  /// Returns the time below which they stay clear of the outer `margin` nodes.
  [[nodiscard]] YOKE_PORTABLE int time_to_narrow() const {
    const int kept = grid_.nodes / 2 - margin;
    if (kept < 2 * margin) return 0;
    const double root_time = (kept - 4) / (terms_.reach * node_density(terms_.rule));
    return static_cast<int>(root_time * root_time);
  }

  /// The nodes that are dropped become the margin.
  YOKE_PORTABLE void narrow() {
    grid_.narrow();
    value_ += margin;
    mean_ += margin;
    forecast_ += margin;
    cash_ += margin;
    level_ += margin;
  }

  /// Fills all rows for the time one step before maturity, and returns the obstacle then.
  YOKE_PORTABLE Obstacle take_first_step() {
    const BlackScholes smoothed(terms_, grid_.step);
    const double log_growth = grid_.drift * (terms_.maturity - grid_.step) + stagger(steps_ - 1);
    const double growth = std::exp(log_growth);
    const double log_anchor = std::log(grid_.anchor) + log_growth;
    team_.each(-margin, grid_.nodes + margin, [&](int j) { level_[j] = grid_.offset(j); });
    team_.exponentiate(row_size(grid_.nodes), level_ - margin);
    team_.each(-margin, grid_.nodes + margin, [&](int j) {
      const double price = grid_.anchor * level_[j];
      const Jet jet = smoothed.at(price * growth, log_anchor + grid_.offset(j));
      value_[j] = mean_[j] = forecast_[j] = jet.value;
      cash_[j] = jet.slope - jet.value;
      level_[j] = drifts ? price : terms_.claim.at(price).value;
    });
    if (!drifts) return {};
    const Claim& claim = terms_.claim;
    return {growth, claim.strike, claim.calls != 0 ? 1.0 : -1.0, claim.puts != 0 ? -1.0 : 1.0};
  }

  /// Adds this step's share `theta` of the driver and, unless a date comes first, the next one's.
  YOKE_PORTABLE void drive(double theta, bool is_date) {
    const double charge = terms_.half_spread * grid_.step;
    add_charge(charge * (is_date ? theta : theta + 0.5), value_);
    if (!is_date) add_charge(charge * (theta + 1), forecast_);
  }

  YOKE_PORTABLE void add_charge(double charge, double* sum) {
    team_.add_magnitude(grid_.nodes, mean_, charge, cash_, sum);
    if (drifts) team_.mend_kinks(grid_.nodes, cash_, 2 * charge, sum);
  }

  /// The nodes at which exercise can pay at a time, in whole vectors: a call's or a put's are on
  /// one side of the strike. The last time takes all, for `distance_to_boundary`.
  [[nodiscard]] YOKE_PORTABLE NodeRange in_the_money(int time) const {
    const Claim& claim = terms_.claim;
    if (!drifts || time == 1 || claim.calls == claim.puts) return {0, grid_.nodes};
    const double strike = grid_.anchor_node + strike_offset_ - time * drift_per_step_;
    const double edge = strike + (claim.puts != 0 ? 3 + node_multiple : -3);
    const int node = edge < 0 ? 0 : edge > grid_.nodes ? grid_.nodes : static_cast<int>(edge);
    const int split = node / node_multiple * node_multiple;
    return claim.puts != 0 ? NodeRange{0, split} : NodeRange{split, grid_.nodes - split};
  }

  YOKE_PORTABLE void exercise(const Obstacle& obstacle, int time) {
    double* const gain = cash_;
    const auto [first, count] = in_the_money(time);
    team_.reflect(count, obstacle, level_ + first, value_ + first, gain + first);
    if (!drifts && terms_.dates == Terms::american) return;
    if (terms_.claim.digital == 0) {
      team_.mend_kinks(count, gain + first, 1, value_ + first);
      if (drifts || terms_.claim.calls2 == 0) return;
      at_anchor([&](int j) { mend_peak(gain + j, value_ + j); });
      mend_foot(gain);
    } else {
      // The node on a jump stands for both its sides.
      at_anchor([&](int j) { value_[j] -= 0.5 * std::fmax(gain[j], 0.0); });
    }
  }

  /// A spread's gain peaks on the anchor, where both rows point. That kink needs its own term, and
  /// a root in a cell beside it needs the curvature of its own side alone.
  YOKE_PORTABLE void mend_peak(const double* gain, double* value) const {
    if (gain[0] < 0) return;
    const double turn = terms_.claim.calls2 * grid_.anchor * grid_.spacing;
    value[0] += turn / 12;
    for (int cell = -1; cell <= 0; ++cell) {
      if (gain[2 * cell + 1] >= 0) continue;
      double smooth[4] = {gain[cell - 1], gain[cell], gain[cell + 1], gain[cell + 2]};
      const KinkTerms taken = kink_terms(smooth, 1);
      smooth[cell == 0 ? 0 : 3] -= turn;
      const KinkTerms due = kink_terms(smooth, 1);
      value[cell] += due.left - taken.left;
      value[cell + 1] += due.right - taken.right;
    }
  }

  /// A spread that can go negative may be exercised across the kink at its first strike too.
  YOKE_PORTABLE void mend_foot(const double* gain) {
    const double strike = terms_.claim.strike;
    const double position = grid_.anchor_node + strike_offset_;
    at_node(position, [&](int j) {
      if (gain[j] < 0 || gain[j + 1] < 0) return;
      double moneyness[4];
      for (int k = 0; k < 4; ++k)
        moneyness[k] = strike * std::expm1((j + k - 1 - position) * grid_.spacing);
      const KinkTerms due = kink_terms(moneyness, 1);
      value_[j] += due.left;
      value_[j + 1] += due.right;
    });
  }

  /// The nodes from the spot to the nearest root of `gain`, one step from today.
  [[nodiscard]] YOKE_PORTABLE double distance_to_boundary(const double* gain) const {
    const double spot_node = grid_.spot_node - (drifts ? 0.5 : 0);
    const int middle = grid_.nodes / 2;
    double distance = SweepResult::max_clearance;
    for (int j = middle - SweepResult::max_clearance; j < middle + SweepResult::max_clearance;
         ++j) {
      if (!has_kink(gain, j, grid_.nodes) || ends_on_anchor(gain, j)) continue;
      distance = std::fmin(distance, std::fabs(j + 0.5 - spot_node));
    }
    return distance;
  }

  /// Whether exercise ends in cell j because the payoff peaks or jumps there, which the grid
  /// resolves. The gain then falls in proportion to the distance; at a free boundary, to its
  /// square.
  [[nodiscard]] YOKE_PORTABLE bool ends_on_anchor(const double* gain, int j) const {
    const int exercised = gain[j] < 0 ? j + 1 : j;
    const int away = gain[j] < 0 ? -1 : 1;
    return !drifts && exercised == grid_.anchor_node &&
           (terms_.claim.digital != 0 ||
            gain[exercised + away] < 0.42 * gain[exercised + 2 * away]);
  }

  template <class Body>
  YOKE_PORTABLE void at_anchor(Body body) {
    at_node(grid_.anchor_node, body);
  }

  /// One thread calls `body` for the node at or below `position`, if that is inside the grid.
  template <class Body>
  YOKE_PORTABLE void at_node(double position, Body body) {
    if (position < 2 || position >= grid_.nodes - 2) return;
    const int j = static_cast<int>(position);
    team_.each(j, j + 1, body);
  }

  YOKE_PORTABLE Jet value_at_spot() {
    const int middle = grid_.nodes / 2;
    // A binomial grid is two trees that never meet, and the anchor's is the one to read.
    const int stride = terms_.rule == Rule::binomial ? 2 : 1;
    double first = middle - 2 * stride + std::fmod(grid_.anchor_node - middle, 1.0 * stride);
    if (!drifts && terms_.dates == Terms::american) {
      // The value may have a kink at the anchor, so only nodes on the spot's side of it will do.
      at_anchor([&](int j) { value_[j] = std::fmax(value_[j], level_[j]); });
      first = grid_.spot_node >= grid_.anchor_node
                  ? std::fmax(first, grid_.anchor_node)
                  : std::fmin(first, grid_.anchor_node - 4 * stride);
    }
    double nearest[5];
    for (int k = 0; k < 5; ++k) nearest[k] = value_[static_cast<int>(first) + k * stride];
    return interpolate(nearest, (grid_.spot_node - first) / stride, stride * grid_.spacing);
  }

  const Terms& terms_;
  int steps_;
  Grid grid_;
  double strike_offset_;   ///< in nodes from the anchor, today
  double drift_per_step_;  ///< in nodes
  Team team_;
  double* value_;     ///< Y, with the share of f that the next step takes from this time
  double* mean_;      ///< its expectation
  double* forecast_;  ///< Y + h f
  double* cash_;
  double* level_;  ///< what the obstacle is made from
};

/// `workspace` holds `workspace_size(task.nodes)` doubles.
template <class Team>
// NOLINTNEXTLINE(readability-non-const-parameter): `Sweep` writes it
YOKE_PORTABLE SweepResult sweep(const Terms& terms, Task task, Team team, double* workspace) {
  if (terms.rule == Rule::gaussian) {
    return Sweep<gaussian_taps, Team>(terms, task, team, workspace).run();
  }
  return Sweep<3, Team>(terms, task, team, workspace).run();
}

}  // namespace yoke::bsde
