#pragma once

// The nodes and times of the implicit finite differences. Both are densest where the spot is today.

#include <vector>

#include "bsde/book/terms.hpp"

namespace yoke::bsde::implicit {

/// A smooth map from a uniform coordinate, whose slope grows from `fine` at 0 to `coarse` far away.
struct Stretching {
  double fine = 1;
  double coarse = 1;

  [[nodiscard]] double at(double u) const {
    return coarse * std::asinh(fine / coarse * std::sinh(u));
  }
  [[nodiscard]] double inverse(double x) const {
    return std::asinh(coarse / fine * std::sinh(x / coarse));
  }
};

/// At time t, node j stands for the price spot * exp(offset(j) + drift() * t).
class Mesh {
 public:
  /// The coarsest mesh for a contract. Its cells at the spot are a fraction of `detail`, in log
  /// price.
  Mesh(const Terms& terms, double detail);

  /// Halves every cell and every step.
  void refine();

  [[nodiscard]] int nodes() const { return cells_below_ + cells_above_ + 1; }
  [[nodiscard]] int spot_node() const { return cells_below_; }
  /// The node that stays on the payoff's peak or jump, or -1.
  [[nodiscard]] int anchor_node() const {
    return has_anchor_ ? spot_node() + cells_to_anchor_ : -1;
  }
  [[nodiscard]] double offset(int j) const { return space_.at((j - spot_node()) * spacing_); }
  [[nodiscard]] double cell_at(double offset) const {
    return space_.at(space_.inverse(offset) + spacing_) - offset;
  }
  [[nodiscard]] double drift() const { return drift_; }
  /// Whether an American option's payoff is the same at each node at all times.
  [[nodiscard]] bool is_stationary() const { return is_stationary_; }

  /// A period ends on an exercise date. An American option has one.
  [[nodiscard]] int periods() const { return periods_; }
  [[nodiscard]] int steps_per_period() const { return steps_; }
  /// The time since the start of a period, n steps before its end.
  [[nodiscard]] double time(int n) const;

  [[nodiscard]] double node_steps() const { return 1.0 * nodes() * steps_ * periods_; }

  /// The width in log price over which this mesh smears a kink, beyond what the volatility does.
  [[nodiscard]] double numerical_diffusion(const Terms& terms) const;

 private:
  void place_nodes(const Terms& terms, double detail);
  void place_times(const Terms& terms);
  [[nodiscard]] double growth_rate(const Terms& terms) const;

  double drift_ = 0;
  bool is_stationary_ = false;
  Stretching space_;
  double spacing_ = 0;  ///< in the uniform coordinate
  int cells_below_ = 0;
  int cells_above_ = 0;
  int cells_to_anchor_ = 0;
  bool has_anchor_ = false;
  Stretching time_;
  double period_ = 0;  ///< in the uniform coordinate
  int periods_ = 1;
  int steps_ = 0;
};

struct Node {
  double price = 0;       ///< today
  double down = 0;        ///< the distance to the node below, as a share of `price`
  double up = 0;          ///< and to the node above
  double per_volume = 0;  ///< 1 / (down up (down + up)), which all three-point differences share
};

std::vector<Node> nodes_of(const Mesh& mesh, const Terms& terms);

/// The finest detail in the log price that the value can have near the spot.
double detail_of(const Terms& terms);

}  // namespace yoke::bsde::implicit
