#pragma once

#include "bsde/book/grid.hpp"
#include "bsde/book/plan.hpp"
#include "bsde/extrapolation.hpp"

namespace yoke::bsde {

inline constexpr double flops_per_node_step = 40;

/// Today's value of a contract that is not exercised today, with its derivatives.
struct Limit {
  Jet jet;
  double error = 0;
};

/// The sweeps of one contract, each with twice the steps of the one before.
class Ladder {
 public:
  Ladder() = default;
  Ladder(const Terms& terms, int node_limit) : terms_(&terms), node_limit_(node_limit) {
    go_to(first_steps(terms));
  }

  [[nodiscard]] bool can_climb() const {
    return steps_ <= most_steps(*terms_) && nodes_ <= node_limit_;
  }

  [[nodiscard]] bool is_finished(double tolerance) const {
    return value_.error() <= tolerance || !can_climb();
  }

  /// The next sweep to make. Several may be asked for before their results are added, in order.
  Task climb(int contract) {
    const Task task{contract, steps_, nodes_};
    go_to(2 * steps_);
    return task;
  }

  void add(const Jet& result) {
    const double gain = gain_of(*terms_);
    value_.add(result.value, gain);
    slope_.add(result.slope, gain);
    curve_.add(result.curve, gain);
  }

  [[nodiscard]] bool has_results() const { return value_.results() > 0; }
  [[nodiscard]] Limit limit() const {
    return {{value_.limit(), slope_.limit(), curve_.limit()}, value_.error()};
  }

 private:
  void go_to(int steps) {
    steps_ = steps;
    nodes_ = node_count(*terms_, steps);
  }

  const Terms* terms_ = nullptr;
  int node_limit_ = 0;
  int steps_ = 0;
  int nodes_ = 0;
  Extrapolation value_;
  Extrapolation slope_;
  Extrapolation curve_;
};

}  // namespace yoke::bsde
