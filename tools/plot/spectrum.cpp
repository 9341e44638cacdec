#include "plot/spectrum.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "plot/chart.hpp"

namespace yoke::plot {
namespace {

// In pixels.
constexpr int width = 800;
constexpr int height = 400;
constexpr int decibels = 120;

/// The greatest finite magnitude at each pixel that has a bin. `lowest` is the frequency at the
/// left.
std::map<Index, double> peaks_of(const io::Signal& bins, int axis, Index length, double lowest) {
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

}  // namespace

std::string spectrum_svg(const io::Signal& bins, int axis, Index length,
                         std::optional<double> sample_rate) {
  const double rate = sample_rate.value_or(1);
  const double lowest = bins.shape[axis] < length ? 0 : -0.5;
  const std::map<Index, double> peaks = peaks_of(bins, axis, length, lowest);
  double greatest = 0;
  for (const auto& [x, peak] : peaks) greatest = std::max(greatest, peak);
  std::vector<Point> points;
  points.reserve(peaks.size());
  for (const auto& [pixel, peak] : peaks) {
    points.push_back({rate * std::lerp(lowest, 0.5, static_cast<double>(pixel) / width),
                      peak > 0 ? 20 * std::log10(peak / greatest) : -decibels});
  }
  Chart chart(width, height,
              Axis(Axis::Scale::linear, rate * lowest, rate / 2,
                   sample_rate ? "Hz" : fmt::format("cycles per sample along axis {}", axis)),
              Axis(Axis::Scale::linear, -decibels, 0));
  chart.line(points, colour(0));
  return svg_file(width, height + Chart::title_height,
                  chart.panel(fmt::format("Magnitude in dB, where 0 dB is {:.4g}", greatest), {}));
}

}  // namespace yoke::plot
