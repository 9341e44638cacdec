#pragma once

#include <vector>

#include "bsde/equation/grid/survey.hpp"

namespace yoke::bsde {

/// Nodes that stay where they are, in x or in its logarithm. Their spacing follows the volatility,
/// and there is one at x0 and on every jump and kink of the formulas.
class Mesh {
 public:
  struct Node {
    double move = 0;  ///< from x0
    /// The moves on the two sides of a jump at the node.
    double below = move;
    double above = move;
    double distance = 0;  ///< from x0, in about standard deviations at the horizon
  };

  Mesh(const Equation& equation, const Survey& survey);

  /// Each cell in that many equal parts. The reach grows with them, so that a mesh that is too
  /// narrow shows in the error.
  [[nodiscard]] std::vector<Node> refined(int parts) const;

 private:
  void extend(const Equation& equation, const Events& events, double side);
  void add_corners(const Equation& equation, Function function, double t);

  double reach_;
  std::vector<Node> nodes_{{}};
};

}  // namespace yoke::bsde
