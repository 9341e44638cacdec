#pragma once

// Interval arithmetic on a formula. It finds the jumps, kinks and narrow peaks that lie between the
// points of any grid. Bounds are rounded to nearest, as the formula's own values are.

#include <span>
#include <vector>

#include "bsde/formula/formula.hpp"

namespace yoke::bsde {

struct Interval {
  [[nodiscard]] double width() const { return high - low; }

  double low = 0;
  double high = 0;
  /// No operation on the way to this value switches branch, nears a singularity, or has an argument
  /// that spans more than its own scale. A polynomial of low degree then fits the value well.
  bool is_smooth = true;
};

/// An interval for each variable.
struct Box {
  Interval t;
  std::vector<Interval> x;
  Interval y;
  std::vector<Interval> z;
};

/// For one thread.
class IntervalInterpreter {
 public:
  IntervalInterpreter(const Formula& formula, int dimension);

  /// Encloses every value of the formula in the box. Both bounds are NaN if it has none.
  Interval operator()(const Box& box);

  /// The enclosure of a scalar node in the last box.
  [[nodiscard]] Interval of_node(int node) { return at(node, 0); }

  /// Whether every operation was smooth in the last box, even those that did not affect the value.
  [[nodiscard]] bool was_smooth_throughout() const;

 private:
  [[nodiscard]] Interval& at(int node, int component);
  [[nodiscard]] Interval evaluate(const Formula::Node& node, int component, const Box& box);

  const Formula& formula_;
  int dimension_;
  std::vector<Interval> values_;  ///< by node, then by component
};

}  // namespace yoke::bsde
