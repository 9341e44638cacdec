#pragma once

// The grid in log price of one sweep from maturity to today, and the weights of a step on it.

#include <cmath>

#include "bsde/book/terms.hpp"
#include "bsde/gaussian.hpp"

namespace yoke::bsde {

inline constexpr int node_multiple = 8;  ///< the widest vector
inline constexpr int most_nodes = 4096;
inline constexpr int margin = 8;  ///< nodes beyond each end, which keep their last values
inline constexpr int row_count = 5;

constexpr int row_size(int nodes) {
  return nodes + 2 * margin;
}

/// The doubles that a sweep works in.
constexpr int workspace_size(int nodes) {
  return row_count * row_size(nodes);
}

/// On a fixed grid, the chance of a step up, which is also that of a step down.
YOKE_PORTABLE double move_chance(Rule rule) {
  return rule == Rule::binomial ? 0.5 : 1.0 / 6;
}

/// The nodes in one standard deviation of a step.
YOKE_PORTABLE double node_density(Rule rule) {
  return rule == Rule::gaussian ? gaussian_density : std::sqrt(2 * move_chance(rule));
}

YOKE_PORTABLE int node_count(const Terms& terms, int steps) {
  const double half = terms.reach * node_density(terms.rule) * std::sqrt(1.0 * steps);
  return (static_cast<int>(2 * half) / node_multiple + 1) * node_multiple;
}

/// About the nodes that a sweep visits, as its grid narrows towards today.
inline double node_steps_of(const Task& task) {
  return task.steps * std::fmin(task.nodes, 2.0 / 3 * task.nodes + 2 * margin);
}

struct Grid {
  YOKE_PORTABLE Grid(const Terms& terms, int steps, int node_total)
      : nodes(node_total), step(terms.maturity / steps) {
    spacing = terms.volatility * std::sqrt(step) / node_density(terms.rule);
    const int middle = nodes / 2;
    if (terms.rule == Rule::gaussian) {
      drift = terms.rate - terms.dividend - 0.5 * terms.volatility * terms.volatility;
      anchor = terms.spot;
      anchor_node = middle;
      spot_node = middle;
    } else {
      anchor = terms.claim.anchor();
      const double offset = std::log(terms.spot / anchor) / spacing;
      anchor_node = middle - std::round(offset);
      spot_node = anchor_node + offset;
    }
  }

  /// At an even time t, node j stands for the price anchor * exp(offset(j) + drift * t).
  [[nodiscard]] YOKE_PORTABLE double offset(int j) const { return (j - anchor_node) * spacing; }

  /// Drops `margin` nodes at each end.
  YOKE_PORTABLE void narrow() {
    nodes -= 2 * margin;
    anchor_node -= margin;
    spot_node -= margin;
  }

  int nodes;
  double step;
  double spacing = 0;
  double drift = 0;
  double anchor = 0;
  double anchor_node = 0;  ///< a whole number, which may lie far outside the grid
  double spot_node = 0;
};

/// The weights that take values one step back: to their discounted expectation V, and to the cash
/// that its hedge borrows, S dV/dS - V.
template <int taps>
struct Stencil {
  YOKE_PORTABLE Stencil(const Terms& terms, const Grid& grid) {
    const double discount = std::exp(-terms.rate * grid.step);
    if constexpr (taps == gaussian_taps) {
      const double per_spacing = 1 / (grid.spacing * gaussian_density * gaussian_density);
      for (int k = 0; k < taps; ++k) {
        mean[k] = discount * gaussian_weight(k);
        cash[k] = mean[k] * (gaussian_distance(k) * per_spacing - 1);  // Z = E[Y dW] / h
      }
    } else {
      // The chance to move fixes the variance, and the tilt makes the stock grow at its rate.
      const double move = move_chance(terms.rule);
      const double half_sinh = std::sinh(0.5 * grid.spacing);
      const double per_span = 0.5 / std::sinh(grid.spacing);
      const double growth = std::expm1((terms.rate - terms.dividend) * grid.step);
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

/// Every expectation starts from this, which keeps the tails clear of slow subnormal numbers.
inline constexpr double negligible = 1e-100;

}  // namespace yoke::bsde
