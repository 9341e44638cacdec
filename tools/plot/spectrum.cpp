#include "io/spectrum_plot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace yoke::io {
namespace {

// In pixels.
constexpr int width = 800;
constexpr int height = 360;
constexpr int decibels = 120;

/// The greatest finite magnitude at each pixel that has a bin. `lowest` is the frequency at the
/// left.
std::map<Index, double> peaks_of(const Signal& bins, int axis, Index length, double lowest) {
  const Index count = bins.shape[axis];
  const Index step =
      std::accumulate(bins.shape.begin() + axis + 1, bins.shape.end(), Index{1}, std::multiplies());
  std::map<Index, double> peaks;
  for (Index at = 0; at < bins.samples(); ++at) {
    const Index k = at / step % count;
    const double frequency = static_cast<double>(lowest < 0 && 2 * k >= length ? k - length : k) /
                             static_cast<double>(length);
    const double magnitude =
        std::hypot(bins.values[at * bins.width()], bins.is_complex ? bins.values[2 * at + 1] : 0);
    if (!std::isfinite(magnitude)) continue;
    double& peak = peaks[std::lround((frequency - lowest) / (0.5 - lowest) * width)];
    peak = std::max(peak, magnitude);
  }
  return peaks;
}

std::string draw_grid(double lowest) {
  constexpr int columns = 10;
  std::string svg;
  for (int column = 0; column <= columns; ++column) {
    svg += fmt::format(
        "<path d='M{0} 0V{1}' stroke='#ddd'/><text x='{0}' y='{2}' "
        "text-anchor='middle'>{3:.2f}</text>\n",
        column * width / columns, height, height + 18, lowest + (0.5 - lowest) * column / columns);
  }
  for (int level = 0; level <= decibels; level += 20) {
    svg += fmt::format(
        "<path d='M0 {0}H{1}' stroke='#ddd'/><text x='-8' y='{2}' text-anchor='end'>{3}</text>\n",
        level * height / decibels, width, level * height / decibels + 4, -level);
  }
  return svg;
}

}  // namespace

std::string spectrum_svg(const Signal& bins, int axis, Index length) {
  const double lowest = bins.shape[axis] < length ? 0 : -0.5;
  const std::map<Index, double> peaks = peaks_of(bins, axis, length, lowest);
  double greatest = 0;
  for (const auto& [x, peak] : peaks) greatest = std::max(greatest, peak);
  std::string points;
  for (const auto& [x, peak] : peaks) {
    const double below =
        peak > 0 ? std::min<double>(20 * std::log10(greatest / peak), decibels) : decibels;
    points += fmt::format("{},{:.1f} ", x, below * height / decibels);
  }
  return fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{}' height='{}' font-family='sans-serif' "
      "font-size='12'>\n<rect width='100%' height='100%' fill='white'/>\n"
      "<g transform='translate(50 36)'>\n{}"
      "<text y='-14' font-size='14'>Magnitude in dB, where 0 dB is {:.4g}</text>\n"
      "<text x='{}' y='{}' text-anchor='middle'>cycles per sample along axis {}</text>\n"
      "<polyline fill='none' stroke='#1f5aa6' points='{}'/>\n</g>\n</svg>\n",
      width + 80, height + 86, draw_grid(lowest), greatest, width / 2, height + 38, axis, points);
}

}  // namespace yoke::io
