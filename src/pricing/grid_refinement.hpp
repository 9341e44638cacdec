#pragma once

#include "pricing/estimate.hpp"
#include "pricing/extrapolation.hpp"
#include "pricing/grid.hpp"

namespace yoke::pricing {

inline constexpr double flops_per_node_step = 40;

/// The sweeps of one contract, each with twice the steps of the one before.
class GridRefinement {
 public:
  GridRefinement() = default;
  /// A sweep's workspace may have `workspace_limit` doubles.
  GridRefinement(const Terms& terms, Goal goal, int workspace_limit);

  [[nodiscard]] bool can_refine() const;

  /// Whether the goal is met, or further sweeps will not meet it.
  [[nodiscard]] bool is_finished() const;

  /// Several sweeps may be asked for before their results are added, in order. Adds the sweep's
  /// work to `node_steps`.
  Task next_task(int contract, double& node_steps);

  /// It may start again from the coarsest sweep, with stages that zoom in on today.
  void add(const SweepResult& result);

  [[nodiscard]] bool has_results() const { return value_.results() > 0; }

  /// All figures but vega and rho, which are known only if the option is exercised today.
  [[nodiscard]] Estimate estimate() const;

 private:
  void go_to(int steps);
  [[nodiscard]] double finest_steps() const { return 0.5 * next_.steps; }
  [[nodiscard]] GridSize finest_today() const;
  [[nodiscard]] bool is_exercised() const;
  [[nodiscard]] bool is_near_boundary() const;
  [[nodiscard]] double irregular_error() const;
  [[nodiscard]] Figure price() const;
  [[nodiscard]] bool is_extrapolated() const;
  [[nodiscard]] Estimate decide_exercise(const Estimate& held) const;

  const Terms* terms_ = nullptr;
  Goal goal_;
  int workspace_limit_ = 0;
  Task next_;
  double next_node_steps_ = 0;
  SweepResult finest_;
  Extrapolation value_;
  Extrapolation slope_;
  Extrapolation curve_;
  Extrapolation theta_;
};

}  // namespace yoke::pricing
