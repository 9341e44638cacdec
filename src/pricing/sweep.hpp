#pragma once

// The theta scheme of Zhao, Chen and Peng for one contract. With P the discounted expectation over
// a step h, and f the driver's nonlinear part,
//
//   Y(n) = P[Y + h/2 f](n+1) + h/2 f(n),   where f(n) is taken at the forecast P[Y + h f](n+1).
//
// The step back from a payoff, which has no Z, puts all the weight on f(n) instead. The step back
// from maturity is taken in closed form, which smooths the payoff.
//
// Dividends and listed dates cut a sweep into stages. Each has a grid of its own, and steps of
// equal variance.
//
// A `Team` makes the passes over the nodes: a vector unit, or a block of a GPU. `NodeByNode`
// defines them.

#include "pricing/clock.hpp"
#include "pricing/readout.hpp"

namespace yoke::pricing {

struct NodeRange {
  int first = 0;
  int count = 0;
};

/// The rows of one value that a sweep carries.
struct Layer {
  double* value;     ///< Y, with the share of f that the next step takes from this time
  double* mean;      ///< its expectation
  double* forecast;  ///< Y + h f
  double* cash;
  double at_zero;  ///< Y if the stock is worthless

  YOKE_HOST_DEVICE void take_mean() {
    double* const old = value;
    value = mean;
    mean = old;
  }

  YOKE_HOST_DEVICE void shift(int nodes) {
    value += nodes;
    mean += nodes;
    forecast += nodes;
    cash += nodes;
  }
};

/// `staged` is `is_staged` of the task.
template <int taps, bool staged, class Team>
class Sweep {
 public:
  YOKE_HOST_DEVICE Sweep(const Terms& terms, Task task, Team team, double* workspace)
      : terms_(terms),
        task_(task),
        team_(team),
        stage_(stage_of(terms, task, stage_count(terms, task) - 1)),
        grid_(terms, task, stage_),
        clock_(terms),
        log_growth_(drifts ? to_maturity(terms).drift() : 0),
        level_(workspace + margin),
        option_(layer_at(1, terms.claim.at(0).value)),
        pending_(layer_at(knocks_in() ? 5 : 1, terms.barrier.rebate)) {}

  /// In a team of threads, only the first thread has the result.
  YOKE_HOST_DEVICE SweepResult run() {
    if (staged && !drifts && terms_.stage_count > 0) {
      enter_stage(stage_, /*is_last=*/true);
    } else {
      take_first_step();
    }
    run_stage();
    if constexpr (staged) {
      for (int k = stage_count(terms_, task_) - 2; k >= 0; --k) {
        if (is_american()) exercise(in_the_money());
        enter_stage(stage_of(terms_, task_, k), /*is_last=*/false);
        run_stage();
      }
    }
    return result();
  }

 private:
  static constexpr bool drifts = taps == gaussian_taps;

  [[nodiscard]] YOKE_HOST_DEVICE bool is_american() const {
    return terms_.dates == Terms::american;
  }
  [[nodiscard]] YOKE_HOST_DEVICE bool has_barrier() const {
    return staged && !drifts && terms_.barrier.side != 0;
  }
  [[nodiscard]] YOKE_HOST_DEVICE bool knocks_in() const {
    return has_barrier() && terms_.barrier.knocks_in;
  }

  [[nodiscard]] YOKE_HOST_DEVICE Layer layer_at(int row, double at_zero) const {
    const std::ptrdiff_t size = row_size(task_.nodes);
    double* const first = level_ + row * size;
    return {first, first + size, first + 2 * size, first + 3 * size, at_zero};
  }

  template <class Body>
  YOKE_HOST_DEVICE void each_layer(Body body) {
    body(option_);
    if (knocks_in()) body(pending_);
  }

  /// Goes on from the expectation one step before the stage's end, to its start.
  YOKE_HOST_DEVICE void run_stage() {
    const int period = is_american() ? 1 : staged ? stage_.steps : stage_.steps / terms_.dates;
    narrower_from_ = time_to_narrow();
    for (int n = stage_.steps - 1, since_date = 1;; --n, ++since_date) {
      const bool is_date = since_date == period;
      const double charge = clock_.step().charge * (since_date == 1 ? 1 : 0.5);
      if (staged && n > 0) advance_clock();
      each_layer([&](Layer& layer) { drive(layer, charge, is_date); });
      if (has_barrier()) impose_barrier();
      if (n == 0) return;
      if (is_date) {
        // The last exercise is on all nodes, for `nearest_boundary`.
        const bool is_last = n == 1 && stage_.from == 0 && is_american();
        exercise(is_last ? NodeRange{0, grid_.nodes} : in_the_money());
        if (is_last) team_.each(0, 1, [&](int) { boundary_ = find_boundary(); });
        since_date = 0;
      }
      if constexpr (!drifts) {
        for (; is_american() && !knocks_in() && n > 2; --n) step_american(n);
      }
      narrow_if_due(n);
      expect(n, is_date);
    }
  }

  /// A whole step on a fixed grid, from time n, if the gain of exercise is not needed.
  YOKE_HOST_DEVICE void step_american(int n) {
    narrow_if_due(n);
    pass_time(n);
    team_.step_american(grid_.nodes, stencil_, clock_.step().charge, level_, option_.value,
                        option_.mean);
    option_.take_mean();
    if constexpr (staged) {
      if (has_barrier()) {
        at_node(grid_.barrier_node,
                [&](int j) { option_.value[j] = std::fmax(terms_.barrier.rebate, level_[j]); });
      }
      exercise_at_zero();
      advance_clock();
    }
  }

  [[nodiscard]] YOKE_HOST_DEVICE NearestBoundary find_boundary() const {
    return knocks_in() ? NearestBoundary() : nearest_boundary(terms_, grid_, option_.cash);
  }

  [[nodiscard]] YOKE_HOST_DEVICE double stagger(int time) const {
    return drifts && time % 2 == 1 ? 0.5 * grid_.spacing : 0;
  }

  YOKE_HOST_DEVICE void advance_clock() {
    if (clock_.step_back(grid_.variance)) prepare_steps();
  }

  YOKE_HOST_DEVICE void prepare_steps() {
    const Accrual& step = clock_.step();
    const double discount = std::exp(-step.interest);
    stencil_.set(step, discount, grid_);
    if constexpr (staged)
      discount_at_zero_ = step.charge == 0 ? discount : std::exp(step.charge - step.interest);
    if constexpr (drifts) {
      drift_ = step.drift();
      const double shrinking = std::exp(-drift_);
      from_odd_ = shrinking / half_cell_;
      from_even_ = shrinking * half_cell_;
    }
  }

  /// Moves from time n of the stage to the time before, but for the values on the grid.
  YOKE_HOST_DEVICE void pass_time(int n) {
    if constexpr (staged) each_layer([&](Layer& layer) { layer.at_zero *= discount_at_zero_; });
    if constexpr (drifts) {
      log_growth_ -= drift_;
      growth_ *= n % 2 == 1 ? from_odd_ : from_even_;
    }
  }

  /// From time n of the stage to the time before.
  YOKE_HOST_DEVICE void expect(int n, bool is_date) {
    pass_time(n);
    const int shift = drifts ? (n - 1) % 2 : 0;
    each_layer([&](Layer& layer) {
      const double* const value = layer.value + shift;
      if (terms_.half_spread == 0) return team_.expect(grid_.nodes, stencil_, value, layer.mean);
      const double* const forecast = is_date ? value : layer.forecast + shift;
      team_.expect(grid_.nodes, stencil_, value, forecast, layer.mean, layer.cash);
    });
  }

  /// The paths from the spot spread as the square root of the time, so the grid can narrow towards
  /// today. Returns the time below which they stay clear of the outer `margin` nodes.
  [[nodiscard]] YOKE_HOST_DEVICE int time_to_narrow() const {
    const int kept = grid_.nodes / 2 - margin;
    const double room = kept - 4 - grid_.slack;
    if (kept < 2 * margin || room < 0) return 0;
    const double deviation = room * grid_.spacing / terms_.reach;
    return static_cast<int>(std::fmax(deviation * deviation - stage_.from, 0.0) / grid_.variance);
  }

  /// The nodes that are dropped become the margin.
  YOKE_HOST_DEVICE void narrow_if_due(int n) {
    if (n >= narrower_from_) return;
    grid_.narrow();
    level_ += margin;
    each_layer([](Layer& layer) { layer.shift(margin); });
    narrower_from_ = time_to_narrow();
  }

  /// Sets `level_` to the nodes' prices without their growth, and the growth to that at time n.
  YOKE_HOST_DEVICE void place_nodes(int n) {
    team_.each(-margin, grid_.nodes + margin, [&](int j) { level_[j] = grid_.offset(j); });
    team_.exponentiate(row_size(grid_.nodes), grid_.anchor, level_ - margin);
    growth_ = std::exp(log_growth_ + stagger(n));
    if (drifts) half_cell_ = std::exp(stagger(1));
    per_spacing_ = 1 / grid_.spacing;
    strike_offset_ = std::log(terms_.claim.strike / grid_.anchor) * per_spacing_;
  }

  /// Fills all rows for the time one step before maturity.
  YOKE_HOST_DEVICE void take_first_step() {
    place_nodes(stage_.steps);
    advance_clock();
    pass_time(stage_.steps);
    const BlackScholes smoothed(terms_.claim, clock_.step(), 7);
    const double log_anchor = std::log(grid_.anchor) + log_growth_ + stagger(stage_.steps - 1);
    team_.each(-margin, grid_.nodes + margin, [&](int j) {
      const Jet jet =
          smoothed.at</*with_curve=*/false>(level_[j] * growth_, log_anchor + grid_.offset(j));
      option_.value[j] = option_.mean[j] = option_.forecast[j] = jet.value;
      option_.cash[j] = jet.slope - jet.value;
      if (!drifts) level_[j] = terms_.claim.at(level_[j]).value;
    });
  }

  /// Moves the values to the grid of `stage` and across the event at its end, and takes the first
  /// expectation. The last stage starts from the payoff.
  YOKE_HOST_DEVICE void enter_stage(const Stage& stage, bool is_last) {
    const Grid later = grid_;
    const double log_anchor = std::log(later.anchor) + log_growth_;
    const LaterValue option{terms_,     later,           is_last ? nullptr : option_.value,
                            log_anchor, option_.at_zero, false};
    const LaterValue pending{
        terms_, later, is_last ? nullptr : pending_.value, log_anchor, pending_.at_zero, true};
    stage_ = stage;
    grid_ = Grid(terms_, task_, stage);
    level_ -= later.dropped;
    each_layer([&](Layer& layer) { layer.shift(-later.dropped); });
    place_nodes(stage.steps);

    if constexpr (drifts) {
      sample_held(option);
    } else {
      sample({option, option, stage.end}, is_last, option_);
      if (knocks_in()) sample({pending, option, stage.end}, is_last, pending_);
    }
    team_.each(-margin, grid_.nodes + margin, [&](int j) {
      each_layer([&](Layer& layer) { layer.value[j] = layer.mean[j] = layer.forecast[j]; });
      if (!drifts) level_[j] = terms_.claim.at(level_[j]).value;
    });
    if (stage.end.is_exercise_date) {
      exercise_at_zero();
      if (drifts) exercise(in_the_money());
    }
    if (has_barrier()) impose_barrier();
    if (has_barrier() && is_american()) exercise_at(grid_.barrier_node);
    clock_.step_back(grid_.variance);
    prepare_steps();
    expect(stage.steps, /*is_date=*/true);
  }

  /// On a grid that drifts, the value of holding is smooth. It goes to the forecast's row.
  YOKE_HOST_DEVICE void sample_held(const LaterValue& later) {
    const auto after = [this, dividend = stage_.end.dividend](int j) {
      const double price = level_[j] * growth_ - dividend;
      return price > negligible ? price : negligible;
    };
    const Grid& grid = later.grid;
    double* const held = option_.forecast;
    team_.each(-margin, grid_.nodes + margin, [&](int j) { held[j] = after(j); });
    team_.resample(row_size(grid_.nodes),
                   {later.values, grid.anchor_node - later.log_anchor / grid.spacing,
                    1 / grid.spacing, grid.nodes - 1.0},
                   held - margin);
    // As in `LaterValue`, the value is linear in the price below the grid.
    const double lowest = std::exp(later.log_anchor + grid.offset(0));
    const double slope = (later.values[0] - later.at_zero) / lowest;
    team_.each(-margin, grid_.nodes + margin, [&](int j) {
      if (after(j) < lowest) held[j] = later.at_zero + slope * after(j);
    });
  }

  /// The same on a fixed grid, with exercise and the barrier.
  YOKE_HOST_DEVICE void sample(const EarlierValue& earlier, bool is_last, Layer& layer) {
    team_.each(-margin, grid_.nodes + margin, [&](int j) {
      const Sample<double> found = earlier(level_[j]);
      layer.forecast[j] = layer.mean[j] = found.value;
      layer.cash[j] = found.gain;
    });
    if (!is_last && !stage_.end.happens()) return;
    const Breaks breaks(terms_, stage_.end.dividend);
    team_.each(0, grid_.nodes, [&](int j) {
      layer.forecast[j] += rough_term_at(earlier, breaks, grid_, level_, layer.mean, layer.cash, j);
    });
  }

  /// A step spans one cell, so the nodes beyond the barrier have no effect.
  YOKE_HOST_DEVICE void impose_barrier() {
    at_node(grid_.barrier_node, [&](int j) {
      if (knocks_in()) {
        const bool is_exercised = is_american() && level_[j] > option_.value[j];
        pending_.value[j] = is_exercised ? level_[j] : option_.value[j];
        pending_.forecast[j] = option_.forecast[j];
      } else {
        option_.value[j] = option_.forecast[j] = terms_.barrier.rebate;
      }
    });
  }

  YOKE_HOST_DEVICE void exercise_at(double node) {
    at_node(node, [&](int j) { option_.value[j] = std::fmax(option_.value[j], level_[j]); });
  }

  YOKE_HOST_DEVICE void exercise_at_zero() {
    option_.at_zero = std::max(option_.at_zero, terms_.claim.at(0).value);
  }

  /// Adds the driver with `charge` for this step and, unless an exercise date comes first, with the
  /// next step's share too.
  YOKE_HOST_DEVICE void drive(Layer& layer, double charge, bool is_date) {
    if (terms_.half_spread == 0) {
      layer.take_mean();
    } else if (is_date) {
      add_charges<1>(layer, {{layer.value, charge}});
    } else {
      const double next = clock_.step().charge;
      add_charges<2>(layer, {{layer.value, charge + 0.5 * next}, {layer.forecast, charge + next}});
    }
  }

  template <int count>
  YOKE_HOST_DEVICE void add_charges(const Layer& layer, const WeightedRow (&sums)[count]) {
    team_.add_magnitude(grid_.nodes, layer.mean, layer.cash, sums);
    if constexpr (drifts) {
      WeightedRow kinks[count];  // |d| = 2 max(d, 0) - d
      for (int k = 0; k < count; ++k) kinks[k] = {sums[k].row, 2 * sums[k].weight};
      team_.correct_kinks(grid_.nodes, layer.cash, kinks);
    }
  }

  /// The nodes at which exercise can pay now, in whole vectors: a call's or a put's are on one side
  /// of the strike.
  [[nodiscard]] YOKE_HOST_DEVICE NodeRange in_the_money() const {
    const Claim& claim = terms_.claim;
    if (!drifts || claim.calls == claim.puts) return {0, grid_.nodes};
    const double strike = grid_.anchor_node + strike_offset_ - log_growth_ * per_spacing_;
    const double edge = strike + (claim.puts != 0 ? 3 + node_multiple : -3);
    const int node = edge < 0 ? 0 : edge > grid_.nodes ? grid_.nodes : static_cast<int>(edge);
    const int split = node / node_multiple * node_multiple;
    return claim.puts != 0 ? NodeRange{0, split} : NodeRange{split, grid_.nodes - split};
  }

  [[nodiscard]] YOKE_HOST_DEVICE Obstacle obstacle() const {
    if (!drifts) return {};
    const Claim& claim = terms_.claim;
    return {growth_, claim.strike, claim.calls != 0 ? 1.0 : -1.0, claim.puts != 0 ? -1.0 : 1.0};
  }

  YOKE_HOST_DEVICE void exercise(NodeRange range) {
    double* const value = option_.value;
    double* const gain = option_.cash;
    const auto [first, count] = range;
    team_.reflect(count, obstacle(), level_ + first, value + first, gain + first);
    if constexpr (staged) exercise_at_zero();
    if (!drifts && (staged || is_american())) return;
    if (terms_.claim.digital == 0) {
      const WeightedRow sums[] = {{value + first, 1}};
      team_.correct_kinks(count, gain + first, sums);
      if (drifts || terms_.claim.calls2 == 0) return;
      at_node(grid_.anchor_node, [&](int j) { correct_peak(gain + j, value + j); });
      correct_foot(gain);
    } else {
      // A node on a jump takes the mean of the two one-sided values.
      at_node(grid_.anchor_node, [&](int j) { value[j] -= 0.5 * std::fmax(gain[j], 0.0); });
    }
  }

  /// A spread's gain peaks on the anchor, where both rows point. That kink needs its own term, and
  /// a root in a cell beside it needs the curvature of its own side alone.
  YOKE_HOST_DEVICE void correct_peak(const double* gain, double* value) const {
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
  YOKE_HOST_DEVICE void correct_foot(const double* gain) {
    const double strike = terms_.claim.strike;
    const double position = grid_.anchor_node + strike_offset_;
    at_node(position, [&](int j) {
      if (gain[j] < 0 || gain[j + 1] < 0) return;
      double moneyness[4];
      for (int k = 0; k < 4; ++k)
        moneyness[k] = strike * std::expm1((j + k - 1 - position) * grid_.spacing);
      const KinkTerms due = kink_terms(moneyness, 1);
      option_.value[j] += due.left;
      option_.value[j + 1] += due.right;
    });
  }

  /// One thread calls `body` for the node at or below `position`, if that is inside the grid.
  template <class Body>
  YOKE_HOST_DEVICE void at_node(double position, Body body) {
    if (position < 2 || position >= grid_.nodes - 2) return;
    const int j = static_cast<int>(position);
    team_.each(j, j + 1, body);
  }

  YOKE_HOST_DEVICE SweepResult result() {
    // The value may have a kink on these nodes, where the spot's side of it ends.
    if (!drifts && is_american()) {
      exercise_at(grid_.anchor_node);
      if (has_barrier()) exercise_at(grid_.barrier_node);
    }
    return read_out(terms_, task_, grid_, knocks_in() ? pending_.value : option_.value, boundary_);
  }

  const Terms& terms_;
  Task task_;
  Team team_;
  Stage stage_;
  Grid grid_;
  VarianceClock clock_;
  Stencil<taps> stencil_;
  // Of the present step:
  double discount_at_zero_ = 1;
  double drift_ = 0;
  double from_odd_ = 1;  ///< the factor on `growth_`
  double from_even_ = 1;

  double log_growth_;     ///< of a grid that drifts, from today until now
  double growth_ = 1;     ///< the same as a factor, with the stagger
  double half_cell_ = 1;  ///< likewise
  double per_spacing_ = 0;
  double strike_offset_ = 0;  ///< in nodes from the anchor, today
  double* level_;             ///< used to compute the obstacle
  int narrower_from_ = 0;
  Layer option_;
  Layer pending_;  ///< a knock-in before it touches the barrier
  NearestBoundary boundary_;
};

/// `workspace` holds `workspace_size(terms, task.nodes)` doubles.
template <bool staged, class Team>
// NOLINTNEXTLINE(readability-non-const-parameter): `Sweep` writes it
YOKE_HOST_DEVICE SweepResult sweep(const Terms& terms, Task task, Team team, double* workspace) {
  if (terms.rule == Rule::gaussian) {
    return Sweep<gaussian_taps, staged, Team>(terms, task, team, workspace).run();
  }
  return Sweep<3, staged, Team>(terms, task, team, workspace).run();
}

template <class Team>
SweepResult sweep(const Terms& terms, Task task, Team team, double* workspace) {
  return is_staged(terms, task) ? sweep<true>(terms, task, team, workspace)
                                : sweep<false>(terms, task, team, workspace);
}

}  // namespace yoke::pricing
