#pragma once

#include "bsde/book/estimate.hpp"
#include "bsde/book/grid.hpp"
#include "bsde/extrapolation.hpp"

namespace yoke::bsde {

inline constexpr double flops_per_node_step = 40;

/// The sweeps of one contract, each with twice the steps of the one before.
class GridRefinement {
 public:
  GridRefinement() = default;
  GridRefinement(const Terms& terms, Goal goal, int node_limit);

  [[nodiscard]] bool can_refine() const;

  /// Whether the goal is met, or further sweeps are not the way to meet it.
  [[nodiscard]] bool is_finished() const;

  /// Several sweeps may be asked for before their results are added, in order.
  Task next_task(int contract);

  void add(const SweepResult& result);

  [[nodiscard]] bool has_results() const { return value_.results() > 0; }

  /// All figures but vega and rho, which are known only if the option is exercised today.
  [[nodiscard]] Estimate estimate() const;

 private:
  void go_to(int steps);
  [[nodiscard]] double finest_steps() const { return 0.5 * steps_; }
  [[nodiscard]] double spacing() const;  ///< of the finest grid
  [[nodiscard]] bool is_exercised() const;
  [[nodiscard]] bool is_near_boundary() const;
  [[nodiscard]] double irregular_error() const;
  [[nodiscard]] Figure price() const;

  const Terms* terms_ = nullptr;
  Goal goal_;
  int node_limit_ = 0;
  int steps_ = 0;  ///< of the next sweep
  int nodes_ = 0;
  SweepResult finest_;
  Extrapolation value_;
  Extrapolation slope_;
  Extrapolation curve_;
  Extrapolation theta_;
};

}  // namespace yoke::bsde
