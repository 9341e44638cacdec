#pragma once

// Quality-threshold clustering (Heyer, Kruglyak and Yooseph, 1999). From each free point, a seed,
// grow a candidate: keep adding the free point whose greatest distance to the members is least,
// while that is within the threshold. Take the largest candidate, and repeat until it is a single
// point. The lower number wins any tie, and distances are exact, so there is one right answer.

#include <cstdint>
#include <vector>

#include "core/arithmetic.hpp"
#include "suite/settings.hpp"

namespace yoke::suite::qtc {

inline constexpr int steps_per_unit = 100;

/// A squared distance within the threshold, packed with a point's number, fits in 32 bits.
inline constexpr int number_bits = 14;
inline constexpr Index max_points = Index{1} << number_bits;
inline constexpr int greatest_threshold = 511;

/// Each is below 2^15.
struct Point {
  int x, y;

  [[nodiscard]] constexpr std::uint32_t packed() const { return x | y << 16; }
};

constexpr int distance_squared(Point a, Point b) {
  return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
}

struct Problem {
  std::vector<Point> points;
  int threshold = 0;

  [[nodiscard]] Index size() const { return std::ssize(points); }
  [[nodiscard]] int limit() const { return threshold * threshold; }

  /// Whether candidates from these two seeds can have a member in common.
  [[nodiscard]] bool can_meet(Index a, Index b) const {
    return distance_squared(points[a], points[b]) <= 4 * limit();
  }
};

/// For each point, its cluster's place in the order in which they were taken.
using Labels = std::vector<std::int32_t>;
inline constexpr std::int32_t unclustered = -1;

/// SHOC's: random clumps in a square of 20 units.
std::vector<Point> clumped_points(Index count);

Problem make_problem(const Settings& settings, bool on_accelerator);

}  // namespace yoke::suite::qtc
