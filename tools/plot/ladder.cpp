#include "plot/ladder.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/text.hpp"
#include "plot/chart.hpp"

namespace yoke::plot {
namespace {

constexpr int ladder_width = 420;
constexpr int ladder_height = 290;
constexpr int max_ladders = 12;
constexpr int ladders_in_a_row = 3;

struct Ladder {
  std::string underlying;
  std::map<double, std::vector<Point>> lines;  ///< by volatility shock
  double least_profit = 0;
  double most_profit = 0;
  double least_shock = 0;
  double most_shock = 0;

  void add(const Scenario& scenario) {
    const Point point{100 * scenario.spot_shock, scenario.profit};
    least_shock = std::min(least_shock, point.x);
    most_shock = std::max(most_shock, point.x);
    if (std::isnan(point.y)) return;
    std::vector<Point>& line = lines[scenario.volatility_shock];
    line.insert(std::ranges::upper_bound(line, point.x, {}, &Point::x), point);
    least_profit = std::min(least_profit, point.y);
    most_profit = std::max(most_profit, point.y);
  }

  [[nodiscard]] Html panel(Point corner) const {
    const double room = 0.08 * (most_profit - least_profit);
    Chart chart(ladder_width, ladder_height,
                Axis(Axis::Scale::linear, least_shock, most_shock, "spot shock, %"),
                Axis(Axis::Scale::linear, least_profit - room, most_profit + room));
    for (std::size_t k = 0; const auto& [shock, line] : lines) {
      chart.line(line, colour(k));
      for (const Point point : line) chart.dot(point, colour(k), 2);
      ++k;
    }
    for (std::size_t k = 0; const auto& [shock, line] : lines) {
      // The labels stand at different shocks, since the lines often meet at the ends.
      const Point labelled = line[(k + 1) * line.size() / (lines.size() + 1)];
      chart.label(labelled, fmt::format("vol {:+g}%", 100 * shock), colour(k++));
    }
    const std::string name = underlying.empty() ? "the book" : printable(underlying);
    return chart.panel(name + (lines.empty() ? ": a position has no price" : ": profit"), corner);
  }
};

}  // namespace

std::string ladder_svg(std::span<const Scenario> scenarios) {
  std::vector<Ladder> ladders;
  for (const Scenario& scenario : scenarios) {
    if (ladders.empty() || ladders.back().underlying != scenario.underlying)
      ladders.push_back({scenario.underlying});
    ladders.back().add(scenario);
  }
  std::ranges::stable_sort(ladders, {}, [](const Ladder& ladder) {
    return std::min(ladder.least_profit, -ladder.most_profit);
  });
  const int count = static_cast<int>(std::min<std::size_t>(ladders.size(), max_ladders));
  constexpr int row_height = ladder_height + Chart::title_height;
  Html panels;
  for (int k = 0; k < count; ++k) {
    const int row = k / ladders_in_a_row;
    panels.add(
        ladders[k].panel({1.0 * ladder_width * (k % ladders_in_a_row), 1.0 * row_height * row}));
  }
  return svg_file(ladder_width * std::clamp(count, 1, ladders_in_a_row),
                  row_height * (1 + std::max(count - 1, 0) / ladders_in_a_row), panels);
}

}  // namespace yoke::plot
