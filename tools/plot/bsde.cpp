#include "bsde/files/plot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace yoke::bsde {
namespace {

using Point = BsdeSolution::Point;

constexpr double width = 340;
constexpr double height = 260;

/// The range of one coordinate, widened to ticks at round numbers.
struct Axis {
  Axis(std::span<const Point> profile, double Point::* coordinate) {
    const auto [least, most] = std::ranges::minmax(profile, {}, coordinate);
    const double span =
        std::max(most.*coordinate - least.*coordinate, 1e-4 * std::abs(most.*coordinate) + 1e-12);
    const double decade = std::pow(10, std::floor(std::log10(span / 6)));
    const double wanted = span / 6 / decade;
    tick = decade * (wanted > 5 ? 10 : wanted > 2 ? 5 : 2);
    first = std::floor(least.*coordinate / tick + 0.01);
    intervals = std::fmax(1, std::ceil(most.*coordinate / tick - 0.01) - first);
  }

  [[nodiscard]] double share(double value) const { return (value / tick - first) / intervals; }

  double tick = 0;
  double first = 0;  ///< in ticks
  double intervals = 0;
};

std::string panel(std::span<const Point> profile, double Point::* coordinate, const char* title,
                  double left) {
  const Axis across(profile, &Point::x);
  const Axis up(profile, coordinate);
  std::string svg = fmt::format(
      "<g transform='translate({},40)' text-anchor='middle'>\n"
      "<text x='{}' y='-16' font-size='14'>{}</text><text x='{}' y='{}'>x</text>\n",
      left, width / 2, title, width / 2, height + 36);
  for (int k = 0; k <= across.intervals; ++k) {
    svg += fmt::format(
        "<path d='M{0:.1f} 0V{1}' stroke='#ddd'/><text x='{0:.1f}' y='{2}'>{3:g}</text>\n",
        width * k / across.intervals, height, height + 16, (across.first + k) * across.tick);
  }
  for (int k = 0; k <= up.intervals; ++k) {
    svg += fmt::format(
        "<path d='M0 {0:.1f}H{1}' stroke='#ddd'/><text x='-6' y='{0:.1f}' dy='4' "
        "text-anchor='end'>{2:g}</text>\n",
        height * (1 - k / up.intervals), width, (up.first + k) * up.tick);
  }
  svg += "<polyline fill='none' stroke='#1f5fa8' stroke-width='2' points='";
  for (const Point& point : profile) {
    svg += fmt::format("{:.1f},{:.1f} ", width * across.share(point.x),
                       height * (1 - up.share(point.*coordinate)));
  }
  return svg + "'/>\n</g>\n";
}

}  // namespace

std::string profile_svg(std::span<const Point> profile) {
  return fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='860' height='350' viewBox='0 0 860 350' "
      "font-family='sans-serif' font-size='11'>\n<rect width='860' height='350' "
      "fill='white'/>\n{}{}</svg>\n",
      panel(profile, &Point::y, "value y", 70), panel(profile, &Point::z, "hedge z", 495));
}

}  // namespace yoke::bsde
