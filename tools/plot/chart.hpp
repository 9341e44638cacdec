#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "plot/html.hpp"
#include "plot/point.hpp"

namespace yoke::plot {

/// What a page or a picture that holds charts must have among its styles.
inline constexpr std::string_view chart_styles = R"css(
svg { font-size: 11px; fill: #5d6875 }
svg .grid { stroke: #e4e7eb }
svg .small { font-size: 10px }
svg polyline { fill: none; stroke-width: 1.6; stroke-linejoin: round }
svg .dashed { stroke-width: 1; stroke-dasharray: 5 4 }
svg .mark { font-size: 11.5px; stroke: #fff; stroke-width: 3; paint-order: stroke }
)css";

/// A whole SVG file, of that size in pixels.
std::string svg_file(int width, int height, const Html& contents);

/// The Okabe-Ito colour-blind-safe palette, repeated cyclically.
const char* colour(std::size_t index);

class Axis {
 public:
  enum class Scale : std::uint8_t { linear, decades, bytes };

  /// From `low` to `high` at least. A logarithmic scale is widened to whole decades.
  Axis(Scale scale, double low, double high, std::string title = "");

  /// From 0 at the low end to 1 at the high one. Values outside are clamped.
  [[nodiscard]] double position(double value) const;

  [[nodiscard]] std::vector<double> ticks(int most) const;
  [[nodiscard]] std::string label(double tick) const;

  [[nodiscard]] double low() const { return low_; }
  [[nodiscard]] double high() const { return high_; }
  [[nodiscard]] const std::string& title() const { return title_; }

 private:
  [[nodiscard]] double mapped(double value) const;

  Scale scale_;
  double low_;
  double high_;
  std::string title_;
};

/// An inline SVG plot. What is added later is drawn on top.
class Chart {
 public:
  /// In pixels. The ticks of `x` get labels only if it has a title.
  Chart(int width, int height, Axis x, Axis y);

  void line(std::span<const Point> points, const char* colour, bool is_dashed = false);
  void dot(Point point, const char* colour, double radius);

  /// Shades the whole height between two values of x, and names that if there is room.
  void band(double from, double to, const char* colour, const std::string& name);

  /// Beside the point, on a side where it covers no earlier label.
  void label(Point point, const std::string& text, const char* colour);

  /// `title` is the accessible name, for screen readers.
  [[nodiscard]] Html svg(const std::string& title) const;

  /// Within an `svg_file`, under a visible `title`, with its top left corner at `corner`.
  [[nodiscard]] Html panel(const std::string& title, Point corner) const;

  static constexpr int title_height = 24;

 private:
  struct Box {
    double left;
    double baseline;
    double width;
  };

  [[nodiscard]] Point pixel(Point point) const;
  [[nodiscard]] bool is_free(const Box& box) const;
  [[nodiscard]] Html grid() const;

  int width_;
  int height_;
  Axis x_;
  Axis y_;
  int bottom_;  ///< of the plot itself
  Html marks_;
  std::vector<Box> labels_;
};

/// A thin row of ticks that lines up with the charts of the same width and `x`.
Html strip(int width, const Axis& x, std::span<const double> moments, const std::string& name,
           const char* colour);

}  // namespace yoke::plot
