#pragma once

// What the boundary iteration needs that depends on no contract. Times are shares of the maturity.

#include <array>
#include <vector>

namespace yoke::pricing::cpu {

/// From a polynomial's values at a level's nodes, and zero at maturity, to those at other points.
struct Interpolation {
  int nodes = 0;
  int count = 0;                ///< of points
  std::vector<double> weights;  ///< a row for each node
};

struct BoundaryLevel {
  static constexpr int max_points = 23;
  static constexpr int points_at_once = 4;

  int nodes = 0;
  int points = 0;  ///< of the integral at each node
  /// The square roots of the times s, in a row for each point. A further row has the nodes' own.
  std::vector<double> root_times;
  std::vector<double> per_root_times;
  std::vector<double> widths;  ///< ds
  Interpolation at_points;
  Interpolation from_coarser;

  std::vector<double> premium_root_times;
  std::vector<double> premium_widths;
  Interpolation for_premium;
};

const BoundaryLevel& boundary_level(int level);

/// The normal distribution's tail beyond z, from 0 to `limit`, is the 16th power of a polynomial in
/// 2 z / limit - 1. That needs no exponential and no division, and has a relative error near 1e-10.
struct NormalTail {
  static constexpr double limit = 7.5;
  static constexpr int terms = 18;

  std::array<double, terms> coefficients{};
};

const NormalTail& normal_tail_table();

}  // namespace yoke::pricing::cpu
