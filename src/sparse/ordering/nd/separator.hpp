#pragma once

#include <array>
#include <cstdint>
#include <limits>

#include "sparse/ordering/nd/mesh.hpp"

namespace yoke::ordering::nd {

/// No edge joins `left` to `right`.
enum Side : std::uint8_t { left, right, middle };

constexpr Side opposite(Side side) {
  return side == left ? right : left;
}

/// Of each `Side`.
using Weights = std::array<Index, 3>;

/// The objective for a separator: its weight, with penalties for leaving the sides small or uneven.
/// There is no hard limit on the balance, as a smaller off-centre cut is often better: sides of 2
/// to 1 cost 6% more than equal ones, and 9 to 1 nearly three times as much.
inline double cost_of(const Weights& weights) {
  const auto a = static_cast<double>(weights[left]);
  const auto b = static_cast<double>(weights[right]);
  const auto s = static_cast<double>(weights[middle]);
  if (a * b == 0) return std::numeric_limits<double>::infinity();
  const double reciprocal = 1 / (4 * a * b * (a + b));           // one division serves both ratios
  const double share = s * 4 * a * b * reciprocal;               // s / (a + b)
  const double skew = (a - b) * (a - b) * (a + b) * reciprocal;  // (a - b)^2 / 4 a b
  return (s + 0.5) * (1 + share) * (1 + skew * (0.45 + 0.3 * skew));
}

struct Separator {
  Scratch<Side> side;       ///< of each vertex
  Scratch<Vertex> members;  ///< those in the middle
  Weights weights{};

  [[nodiscard]] double cost() const { return cost_of(weights); }
};

}  // namespace yoke::ordering::nd
