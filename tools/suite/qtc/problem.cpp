#include "suite/qtc/problem.hpp"

#include <cmath>
#include <numbers>

#include "suite/verify.hpp"

namespace yoke::suite::qtc {

std::vector<Point> clumped_points(Index count) {
  constexpr double edge = 20 * steps_per_unit;
  Index drawn = 0;
  const auto below = [&](double bound) { return bound * random_unit(1, drawn++); };

  std::vector<Point> points;
  while (std::ssize(points) < count) {
    const double centre_x = below(edge);
    const double centre_y = below(edge);
    const double radius = below(edge / 2);
    const auto population = 1 + static_cast<Index>(below(static_cast<double>(count) / 30));
    const Index end = std::min(std::ssize(points) + population, count);
    while (std::ssize(points) < end) {
      const double distance = below(radius);
      const double angle = below(2 * std::numbers::pi);
      const double x = centre_x + distance * std::cos(angle);
      const double y = centre_y + distance * std::sin(angle);
      if (x < 0 || x >= edge || y < 0 || y >= edge) continue;
      points.push_back({static_cast<int>(x), static_cast<int>(y)});
    }
  }
  return points;
}

Problem make_problem(const Settings& settings, bool on_accelerator) {
  const Index count = settings.choose(
      {.smoke = 101, .shoc = {4096, 8192, 16'384, 16'384}, .own = on_accelerator ? 16'384 : 8192});
  const Index threshold = settings.choose({.smoke = 4, .shoc = {1, 1, 1, 4}, .own = 2});
  return {clumped_points(count), static_cast<int>(threshold * steps_per_unit)};
}

}  // namespace yoke::suite::qtc
