#pragma once

// The nodes and times of the implicit finite differences. Both are densest where the spot is today.

#include <optional>
#include <vector>

#include "pricing/terms.hpp"

namespace yoke::pricing::implicit {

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

/// Node j stands for the price spot * exp(offset(j)), times the forward's growth if the mesh moves.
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
  [[nodiscard]] int anchor_node() const { return node_of(anchor_cells_); }
  /// The node that stays on the barrier, or -1.
  [[nodiscard]] int barrier_node() const { return node_of(barrier_cells_); }
  [[nodiscard]] double offset(int j) const;
  [[nodiscard]] double cell_at(double offset) const {
    return space_.at(space_.inverse(offset) + spacing_) - offset;
  }
  /// The growth rate of the nodes' prices in a period.
  [[nodiscard]] double drift(const Period& period) const {
    return moves_ ? period.rate - period.dividend : 0;
  }
  /// Whether an American option's payoff, or a barrier, is the same at each node at all times.
  [[nodiscard]] bool is_stationary() const { return is_stationary_; }

  /// A period and its steps. Here each Bermudan date ends one.
  struct Span {
    Period period;
    Stretching stretching;
    double extent = 0;  ///< in the uniform coordinate
    int steps = 0;

    /// The time since its start, n steps before its end.
    [[nodiscard]] double time(int n) const;
  };

  [[nodiscard]] const std::vector<Span>& spans() const { return spans_; }
  [[nodiscard]] int steps() const { return steps_; }
  [[nodiscard]] double node_steps() const { return 1.0 * nodes() * steps_; }

  /// The width in log price over which this mesh smears a kink, in addition to the true diffusion.
  [[nodiscard]] double numerical_diffusion(const Terms& terms) const;

 private:
  void place_nodes(const Terms& terms, double detail);
  void pin_both(double anchor, double barrier);
  int pin_first(double offset);
  int pin_second(double offset, int first);
  [[nodiscard]] Span span_of(const Period& period, const Terms& terms, bool is_first) const;
  [[nodiscard]] double growth_rate(const Period& period, const Terms& terms) const;
  [[nodiscard]] int node_of(std::optional<int> cells) const {
    return cells ? spot_node() + *cells : -1;
  }

  bool moves_ = false;
  bool is_stationary_ = false;
  Stretching space_;
  double spacing_ = 0;  ///< in the uniform coordinate
  int cells_below_ = 0;
  int cells_above_ = 0;
  std::optional<int> anchor_cells_;  ///< from the spot
  std::optional<int> barrier_cells_;
  // For a second fixed node, the cells from `bend_from_` to `bend_to_` share this further width.
  double bend_ = 0;
  int bend_from_ = 0;
  int bend_to_ = 0;
  std::vector<Span> spans_;
  int steps_ = 0;
};

struct Node {
  double price = 0;       ///< today
  double down = 0;        ///< the distance to the node below, as a share of `price`
  double up = 0;          ///< and to the node above
  double per_volume = 0;  ///< 1 / (down up (down + up)), which all three-point differences share
};

std::vector<Node> nodes_of(const Mesh& mesh, const Terms& terms);

/// The width in log price of the value's narrowest feature near the spot.
double detail_of(const Terms& terms);

}  // namespace yoke::pricing::implicit
