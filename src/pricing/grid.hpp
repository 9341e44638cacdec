#pragma once

// The grids in log price of one sweep from maturity to today, and the weights of a step on one.

#include <algorithm>
#include <cmath>

#include "pricing/gaussian.hpp"
#include "pricing/terms.hpp"

namespace yoke::pricing {

inline constexpr int node_multiple = 8;  ///< the widest vector
inline constexpr int max_nodes = 4096;
inline constexpr int margin = 8;  ///< nodes beyond each end, which keep their last values

constexpr int row_size(int nodes) {
  return nodes + 2 * margin;
}

/// A knock-in's sweep carries two values: before the barrier is touched, and after.
constexpr int row_count(const Terms& terms) {
  return terms.barrier.knocks_in ? 9 : 5;
}

/// The workspace of a sweep, in doubles.
constexpr int workspace_size(const Terms& terms, int nodes) {
  return row_count(terms) * row_size(nodes);
}

inline constexpr int max_workspace_size = workspace_size({}, max_nodes);

/// The nodes in one standard deviation of a step.
YOKE_HOST_DEVICE double node_density(Rule rule) {
  return rule == Rule::gaussian   ? gaussian_density
         : rule == Rule::binomial ? 1
                                  : std::sqrt(1.0 / 3);
}

/// Whether a sweep has more to do than one grid with constant coefficients can.
YOKE_HOST_DEVICE bool is_staged(const Terms& terms, const Task& task) {
  return terms.stage_count > 0 || task.zoom > 0;
}

YOKE_HOST_DEVICE int stage_count(const Terms& terms, const Task& task) {
  return (terms.stage_count > 0 ? terms.stage_count : 1) + task.zoom;
}

/// Stage k of a sweep, counted from today, with that sweep's own steps.
YOKE_HOST_DEVICE Stage stage_of(const Terms& terms, const Task& task, int k) {
  Stage stage{0, to_maturity(terms).variance, 0, 0, task.steps, {}, 0};
  if (terms.stage_count > 0) {
    stage = terms.stages[k > task.zoom ? k - task.zoom : 0];
    const int fineness = task.steps / terms.first_steps;
    stage.steps *= fineness;
    stage.min_variance /= fineness;
  }
  if (k < task.zoom) {
    stage.to /= 1 << 2 * (task.zoom - k);
    stage.end = {};
  }
  if (k > 0 && k <= task.zoom) stage.from = stage.to / 4;
  return stage;
}

/// The price that a fixed grid must have a node on, besides any barrier.
YOKE_HOST_DEVICE double fixed_anchor(const Terms& terms) {
  const bool is_free = terms.dates == 1 || terms.claim.is_convex();
  return terms.barrier.side != 0 && is_free ? terms.barrier.level : terms.claim.anchor();
}

/// Its distance from the barrier in log price, or 0.
YOKE_HOST_DEVICE double anchor_to_barrier(const Terms& terms) {
  return terms.barrier.side != 0 ? std::log(terms.barrier.level / fixed_anchor(terms)) : 0;
}

/// The spacing and the width of one stage's grid.
struct GridSize {
  YOKE_HOST_DEVICE GridSize(const Terms& terms, const Task& task, const Stage& stage)
      : variance((stage.to - stage.from) / stage.steps),
        spacing(std::sqrt(std::fmax(variance, stage.min_variance)) / node_density(terms.rule)) {
    if (const double gap = std::fabs(anchor_to_barrier(terms)); gap > 0) {
      spacing = gap / std::fmax(std::round(gap / spacing), 1.0);
    }
    const int to_interpolate = task.zoom > 0                  ? 20
                               : terms.stage_count == 0       ? 0
                               : terms.rule == Rule::gaussian ? 4
                                                              : 8;
    slack = 0.5 * (stage.high_shift - stage.low_shift) / spacing + to_interpolate;
    const double half = terms.reach * std::sqrt(stage.to) / spacing + slack;
    const int width = static_cast<int>(std::fmin(2 * half, 1e8));
    nodes = (width / node_multiple + 1) * node_multiple;
  }

  double variance;  ///< of a step
  double spacing;
  double slack = 0;  ///< the nodes at each end that the diffusion alone would not need
  int nodes = 0;
};

/// Sets `task.nodes`. Returns the approximate number of nodes that the sweep visits, as its grids
/// narrow towards today.
inline double size_task(const Terms& terms, Task& task) {
  double node_steps = 0;
  task.nodes = 0;
  for (int k = 0; k < stage_count(terms, task); ++k) {
    const Stage stage = stage_of(terms, task, k);
    const int nodes = GridSize(terms, task, stage).nodes;
    task.nodes = std::max(nodes, task.nodes);
    node_steps += stage.steps * std::fmin(nodes, (k == 0 ? 2.0 / 3 : 0.9) * nodes + 2 * margin);
  }
  return node_steps;
}

struct Grid : GridSize {
  YOKE_HOST_DEVICE Grid(const Terms& terms, const Task& task, const Stage& stage)
      : GridSize(terms, task, stage),
        anchor(terms.rule == Rule::gaussian ? terms.spot : fixed_anchor(terms)) {
    // A device may round differently from the host that sized the workspace.
    nodes = std::min(nodes, task.nodes);
    const int middle = nodes / 2;
    const double offset = std::log(terms.spot / anchor) / spacing;
    anchor_node =
        middle - std::round(offset + 0.5 * (stage.low_shift + stage.high_shift) / spacing);
    spot_node = anchor_node + offset;
    barrier_node = anchor_node + std::round(anchor_to_barrier(terms) / spacing);
  }

  /// Node j stands for the price anchor * exp(offset(j)), times the growth of a grid that drifts.
  [[nodiscard]] YOKE_HOST_DEVICE double offset(int j) const { return (j - anchor_node) * spacing; }

  /// Drops `margin` nodes at each end.
  YOKE_HOST_DEVICE void narrow() {
    nodes -= 2 * margin;
    anchor_node -= margin;
    barrier_node -= margin;
    spot_node -= margin;
    dropped += margin;
  }

  double anchor;
  double anchor_node = 0;   ///< an integer, which may lie far outside the grid
  double barrier_node = 0;  ///< likewise
  double spot_node = 0;
  int dropped = 0;  ///< at each end
};

/// The weights that take values one step back: to their discounted expectation V, and to the cash
/// that its hedge borrows, S dV/dS - V.
template <int taps>
struct Stencil {
  YOKE_HOST_DEVICE void set(const Accrual& step, double discount, const Grid& grid) {
    if constexpr (taps == gaussian_taps) {
      const double per_spacing = 1 / (grid.spacing * gaussian_density * gaussian_density);
      for (int k = 0; k < taps; ++k) {
        mean[k] = discount * gaussian_weight(k);
        cash[k] = mean[k] * (gaussian_distance(k) * per_spacing - 1);  // Z = E[Y dW] / h
      }
    } else {
      // The move probability matches the variance, and the tilt matches the stock's growth rate.
      const double move = 0.5 * grid.variance / (grid.spacing * grid.spacing);
      const double half_sinh = std::sinh(0.5 * grid.spacing);
      const double per_span = 0.5 / std::sinh(grid.spacing);
      const double growth = std::expm1(step.interest - step.yield);
      const double tilt = (growth - 4 * move * half_sinh * half_sinh) * per_span;
      for (int k = -1; k <= 1; ++k) {
        mean[k + 1] = discount * (k == 0 ? 1 - 2 * move : move + k * tilt);
        cash[k + 1] = discount * k * per_span - mean[k + 1];
      }
    }
  }

  double mean[taps];
  double cash[taps];
};

/// The payoff of exercise at a node, as max(up * m, down * m) with m = level * growth - shift.
struct Obstacle {
  double growth = 1;
  double shift = 0;
  double up = 1;
  double down = 1;
};

/// A row that a pass adds to, and the weight of what it adds.
struct WeightedRow {
  double* row;
  double weight;
};

/// Added to every expectation, to avoid slow subnormal numbers in the tails.
inline constexpr double negligible = 1e-100;

}  // namespace yoke::pricing
