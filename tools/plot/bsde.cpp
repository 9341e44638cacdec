#include "plot/bsde.hpp"

#include <algorithm>

#include "plot/chart.hpp"

namespace yoke::plot {

std::string profile_svg(std::span<const BsdeSolution::Point> profile) {
  using Coordinate = double BsdeSolution::Point::*;
  constexpr int width = 420;
  constexpr int height = 310;
  const auto axis = [&](Coordinate coordinate, const char* title) {
    const auto [least, greatest] = std::ranges::minmax(profile, {}, coordinate);
    return Axis(Axis::Scale::linear, least.*coordinate, greatest.*coordinate, title);
  };
  const auto panel = [&](Coordinate coordinate, const char* title, double left) {
    std::vector<Point> points;
    points.reserve(profile.size());
    for (const BsdeSolution::Point& point : profile) points.push_back({point.x, point.*coordinate});
    Chart chart(width, height, axis(&BsdeSolution::Point::x, "x"), axis(coordinate, ""));
    chart.line(points, colour(0));
    return chart.panel(title, {left, 0});
  };
  return svg_file(2 * width, height + Chart::title_height,
                  Html("{}{}", panel(&BsdeSolution::Point::y, "value y", 0),
                       panel(&BsdeSolution::Point::z, "hedge z", width)));
}

}  // namespace yoke::plot
