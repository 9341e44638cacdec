#include "bsde/book/implicit/exercise_date.hpp"

#include <algorithm>
#include <array>
#include <numbers>

namespace yoke::bsde::implicit {
namespace {

/// The value, vega and rho
using Values = std::array<double, 3>;

/// The points of Gauss's rule lie this share of an interval from its middle.
constexpr double gauss_offset = 0.5 * std::numbers::inv_sqrt3;

/// The interval between two nodes, with the coordinate u from 0 to 1. The held values are linear.
struct Cell {
  const DiscountedPayoff& payoff;
  Node left;
  Values held_left;
  Values held_right;

  [[nodiscard]] double payoff_at(double u) const {
    return payoff.at(left.price * (1 + u * left.up));
  }

  [[nodiscard]] double held_at(double u, int field) const {
    return (1 - u) * held_left[field] + u * held_right[field];
  }

  [[nodiscard]] double gain_at(double u) const { return payoff_at(u) - held_at(u, 0); }

  [[nodiscard]] double position_of(double strike) const {
    return std::clamp((strike / (payoff.growth * left.price) - 1) / left.up, 0.0, 1.0);
  }

  /// The ends of the pieces on which both the payoff and the greater value are linear.
  [[nodiscard]] std::array<double, 7> breakpoints() const {
    const auto [low, high] =
        std::minmax({position_of(payoff.claim.strike), position_of(payoff.claim.anchor())});
    std::array<double, 7> points{0, 0, low, low, high, high, 1};
    for (int k = 1; k < 7; k += 2) {
      const double third = (points[k + 1] - points[k - 1]) / 3;
      const double u = points[k - 1] + third;
      const double root = u + third * gain_at(u) / (gain_at(u) - gain_at(u + third));
      if (root > points[k - 1] && root < points[k + 1]) points[k] = root;
    }
    return points;
  }

  /// For each end, the integral of its hat function times the greater value less its interpolant.
  [[nodiscard]] std::array<Values, 2> missed(const Values& at_left, const Values& at_right) const {
    std::array<Values, 2> sums{};
    const std::array<double, 7> points = breakpoints();
    for (int k = 0; k < 6; ++k) {
      const double width = points[k + 1] - points[k];
      for (const double share : {0.5 - gauss_offset, 0.5 + gauss_offset}) {
        const double u = points[k] + share * width;
        const Values taken{payoff_at(u), 0, 0};
        for (int field = 0; field < 3; ++field) {
          const double greater = taken[0] > held_at(u, 0) ? taken[field] : held_at(u, field);
          const double excess = greater - ((1 - u) * at_left[field] + u * at_right[field]);
          sums[0][field] += 0.5 * width * (1 - u) * excess;
          sums[1][field] += 0.5 * width * u * excess;
        }
      }
    }
    return sums;
  }
};

bool has_strike(const DiscountedPayoff& payoff, const Node& left, const Node& right) {
  const auto is_inside = [&](double strike) {
    return left.price * payoff.growth <= strike && strike <= right.price * payoff.growth;
  };
  return is_inside(payoff.claim.strike) || is_inside(payoff.claim.anchor());
}

}  // namespace

void exercise(const DiscountedPayoff& payoff, std::span<const Node> nodes, double* values,
              Sensitivities* sensitivities) {
  const auto add = [&](std::size_t j, const Values& terms, double weight) {
    values[j] += weight * terms[0];
    sensitivities[j] = sensitivities[j] + Sensitivities{terms[1], terms[2]} * weight;
  };
  Values last_held{};
  Values last_greater{};
  for (std::size_t j = 0; j < nodes.size(); ++j) {
    const Node& node = nodes[j];
    const Values held{values[j], sensitivities[j].vega, sensitivities[j].rho};
    const double taken = payoff.at(node.price);
    const Values greater = taken > held[0] ? Values{taken, 0, 0} : held;
    values[j] = greater[0];
    sensitivities[j] = {greater[1], greater[2]};

    const bool has_root = (greater[0] > held[0]) != (last_greater[0] > last_held[0]);
    if (j > 0 && (has_root || has_strike(payoff, nodes[j - 1], node))) {
      const Node& left = nodes[j - 1];
      const auto sums = Cell{payoff, left, last_held, held}.missed(last_greater, greater);
      add(j - 1, sums[0], 2 * left.up / (left.down + left.up));
      add(j, sums[1], 2 * node.down / (node.down + node.up));
    }
    last_held = held;
    last_greater = greater;
  }
}

}  // namespace yoke::bsde::implicit
