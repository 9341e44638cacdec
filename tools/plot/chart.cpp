#include "plot/chart.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace yoke::plot {
namespace {

// In pixels.
constexpr int left_margin = 58;
constexpr int right_margin = 14;
constexpr int top_margin = 8;
constexpr double letter_width = 6.4;
constexpr double line_height = 13;

constexpr double min_on_log_scale = 1e-12;

/// "250", "2.5k", "10M"
std::string with_prefix(double value, double base, std::span<const char* const> prefixes) {
  std::size_t prefix = 0;
  for (; value >= base && prefix + 1 < prefixes.size(); ++prefix) value /= base;
  return fmt::format("{:.4g}{}", value, prefixes[prefix]);
}

}  // namespace

const char* colour(std::size_t index) {
  constexpr std::array colours{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                               "#e69f00", "#56b4e9", "#999999"};
  return colours[index % colours.size()];
}

Axis::Axis(Scale scale, double low, double high, std::string title)
    : scale_(scale), low_(low), high_(high), title_(std::move(title)) {
  if (scale_ == Scale::linear) {
    high_ = std::max(high_, low_ + (low_ == 0 ? 1e-3 : 1e-3 * std::abs(low_)));
    return;
  }
  low_ = std::max(low_, min_on_log_scale);
  high_ = std::max(high_, 2 * low_);
  if (scale_ == Scale::bytes) return;
  low_ = std::pow(10, std::floor(std::log10(low_)));
  high_ = std::pow(10, std::ceil(std::log10(high_)));
}

double Axis::mapped(double value) const {
  return scale_ == Scale::linear ? value : std::log(value);
}

double Axis::position(double value) const {
  return (mapped(std::clamp(value, low_, high_)) - mapped(low_)) / (mapped(high_) - mapped(low_));
}

std::vector<double> Axis::ticks(int most) const {
  std::vector<double> ticks;
  if (scale_ == Scale::linear) {
    const double min_step = (high_ - low_) / most;
    const double decade = std::pow(10, std::floor(std::log10(min_step)));
    double step = 10 * decade;
    for (const double factor : {5, 2, 1})
      step = factor * decade >= min_step ? factor * decade : step;
    const double first = std::ceil(low_ / step);
    for (int k = 0; (first + k) * step <= high_; ++k) ticks.push_back((first + k) * step);
    return ticks;
  }
  const double base = scale_ == Scale::bytes ? 4 : 10;
  const auto exponent = [&](double value) { return std::log(value) / std::log(base); };
  const auto first = static_cast<int>(std::ceil(exponent(low_) - 1e-9));
  const auto last = static_cast<int>(std::floor(exponent(high_) + 1e-9));
  for (int k = first; k <= last; k += (last - first) / most + 1) ticks.push_back(std::pow(base, k));
  return ticks;
}

std::string Axis::label(double tick) const {
  if (scale_ == Scale::bytes) {
    return with_prefix(tick, 1024, std::array{" B", " KiB", " MiB", " GiB", " TiB"});
  }
  if (tick < 0) return '-' + label(-tick);
  return tick < 1e4 ? fmt::format("{:.4g}", tick)
                    : with_prefix(tick, 1000, std::array{"", "k", "M", "G"});
}

Chart::Chart(int width, int height, Axis x, Axis y)
    : width_(width),
      height_(height),
      x_(std::move(x)),
      y_(std::move(y)),
      bottom_(height - (x_.title().empty() ? 6 : 38)) {}

Point Chart::pixel(Point point) const {
  return {std::lerp(left_margin, width_ - right_margin, x_.position(point.x)),
          std::lerp(bottom_, top_margin, y_.position(point.y))};
}

void Chart::line(std::span<const Point> points, const char* colour, bool is_dashed) {
  Html pixels;
  for (const Point& point : points) {
    const Point at = pixel(point);
    pixels.add("{:.1f},{:.1f} ", at.x, at.y);
  }
  marks_.add("<polyline class='{}' stroke='{}' points='{}'/>\n", is_dashed ? "dashed" : "solid",
             colour, pixels);
}

void Chart::dot(Point point, const char* colour, double radius) {
  const Point at = pixel(point);
  marks_.add("<circle cx='{:.1f}' cy='{:.1f}' r='{}' fill='{}'/>\n", at.x, at.y, radius, colour);
  labels_.push_back({at.x - radius, at.y + line_height / 3, 2 * radius});
}

void Chart::band(double from, double to, const char* colour, const std::string& name) {
  const double left = pixel({from, 0}).x;
  const double width = std::max(pixel({to, 0}).x - left, 0.0);
  marks_.add("<rect x='{:.1f}' y='{}' width='{:.1f}' height='{}' fill='{}' opacity='.09'/>\n", left,
             top_margin, width, bottom_ - top_margin, colour);
  if (name.empty() || letter_width * static_cast<double>(name.size()) > width) return;
  marks_.add("<text x='{:.1f}' y='{}' text-anchor='middle' fill='{}'>{}</text>\n", left + width / 2,
             bottom_ - 6, colour, name);
}

bool Chart::is_free(const Box& box) const {
  const auto overlaps = [&](const Box& other) {
    return box.left < other.left + other.width && other.left < box.left + box.width &&
           std::abs(box.baseline - other.baseline) < line_height - 2;
  };
  return box.left >= left_margin && box.left + box.width <= width_ &&
         box.baseline >= top_margin + 8 && box.baseline < bottom_ &&
         std::ranges::none_of(labels_, overlaps);
}

void Chart::label(Point point, const std::string& text, const char* colour) {
  const Point at = pixel(point);
  const double width = letter_width * static_cast<double>(text.size());
  std::vector<Box> places;
  for (const double lines : {0, 1, -1, 2, -2, 3}) {
    const double baseline = at.y + 4 + lines * line_height;
    places.push_back({at.x + 7, baseline, width});
    places.push_back({at.x - 7 - width, baseline, width});
  }
  const auto free = std::ranges::find_if(places, [&](const Box& box) { return is_free(box); });
  const Box& box = labels_.emplace_back(free != places.end() ? *free : places.front());
  const bool is_left = box.left < at.x;
  marks_.add("<text class='mark' x='{:.1f}' y='{:.1f}' text-anchor='{}' fill='{}'>{}</text>\n",
             box.left + (is_left ? width : 0), box.baseline, is_left ? "end" : "start", colour,
             text);
}

Html Chart::grid() const {
  Html grid;
  const int right = width_ - right_margin;
  for (const double tick : x_.ticks((right - left_margin) / 60)) {
    const double x = pixel({tick, 0}).x;
    grid.add("<path class='grid' d='M{:.1f} {}V{}'/>", x, top_margin, bottom_);
    if (x_.title().empty()) continue;
    grid.add("<text x='{:.1f}' y='{}' text-anchor='{}'>{}</text>\n", x, bottom_ + 15,
             x > right - 10 ? "end" : "middle", x_.label(tick));
  }
  for (const double tick : y_.ticks(std::max((bottom_ - top_margin) / 24, 2))) {
    const double y = pixel({0, tick}).y;
    grid.add("<path class='grid' d='M{} {:.1f}H{}'/>", left_margin, y, right);
    grid.add("<text x='{}' y='{:.1f}' text-anchor='end'>{}</text>\n", left_margin - 6, y + 4,
             y_.label(tick));
  }
  grid.add("<text x='{}' y='{}' text-anchor='middle'>{}</text>\n", (left_margin + right) / 2,
           height_ - 5, x_.title());
  grid.add("<text transform='translate(11 {}) rotate(-90)' text-anchor='middle'>{}</text>\n",
           (top_margin + bottom_) / 2, y_.title());
  return grid;
}

Html Chart::svg(const std::string& title) const {
  return Html("<svg viewBox='0 0 {} {}' role='img' aria-label='{}'>\n{}{}</svg>\n", width_, height_,
              title, grid(), marks_);
}

Html Chart::panel(const std::string& title, Point corner) const {
  return Html(
      "<g transform='translate({} {})'>\n<text x='{}' y='-4' font-size='14'>{}</text>\n{}{}</g>\n",
      corner.x, corner.y + title_height, left_margin, title, grid(), marks_);
}

std::string svg_file(int width, int height, const Html& contents) {
  return Html(
             "<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' viewBox='0 0 {0} "
             "{1}' "
             "font-family='Helvetica, Arial, DejaVu Sans, sans-serif'>\n<style>{2}</style>\n"
             "<rect width='{0}' height='{1}' fill='white'/>\n{3}</svg>\n",
             width, height, chart_styles, contents)
      .text();
}

Html strip(int width, const Axis& x, std::span<const double> moments, const std::string& name,
           const char* colour) {
  Html path;
  for (const double moment : moments) {
    path.add("M{:.1f} 4v8", std::lerp(left_margin, width - right_margin, x.position(moment)));
  }
  return Html(
      "<svg viewBox='0 0 {0} 16' role='img' aria-label='{1}'><path d='{2}' stroke='{3}' "
      "stroke-width='2.2'/><text class='small' y='11'>{1}</text></svg>\n",
      width, name, path, colour);
}

}  // namespace yoke::plot
