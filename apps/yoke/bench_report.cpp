#include "bench_report.hpp"

#include <fmt/format.h>

namespace yoke::cli {
namespace {

using suite::Result;
using suite::Statistics;

std::string trimmed(const std::string& attribute) {
  return attribute.substr(std::min(attribute.find_first_not_of(' '), attribute.size()));
}

double median_of(const suite::Trials& trials) {
  return Statistics::of(trials.values).median;
}

/// Four significant digits, and an exponent only where there would be many more.
std::string format_value(double value) {
  return value >= 1e3 && value < 1e7 ? fmt::format("{:.0f}", value) : fmt::format("{:.4g}", value);
}

/// "2876  ±0.3%  95% of copy"
std::string format_figures(const Result& result) {
  if (!result.verified()) return fmt::format("{:>10}{:22}", "WRONG", "");
  const Statistics trials = Statistics::of(result.headline().values);
  const std::string share =
      result.share
          ? fmt::format("{:.0f}% of {}", 100 * result.share->fraction, result.share->ceiling)
          : "";
  return fmt::format("{:>10} {:>6} {:>14}", format_value(trials.median),
                     fmt::format("±{:.1f}%", 100 * trials.spread()), share);
}

std::string format_routes(const Result& result) {
  std::string text = result.headline().route;
  if (!result.verified()) return text + ": " + result.headline().failure;
  for (const suite::Trials& other : std::span(result.routes).subspan(1)) {
    text += fmt::format("; {} {}", other.route, format_value(median_of(other)));
  }
  return text;
}

/// A wrong answer is never hidden behind a right one.
bool shows_before(const Result& a, const Result& b) {
  if (!a.verified() || !b.verified()) return b.verified();
  return (median_of(a.headline()) < median_of(b.headline())) == a.is_time;
}

struct Line {
  std::string label;
  std::string unit;
  std::vector<const Result*> cells;
};

std::vector<Line> lines_of(std::span<const Column> columns, bool every_row) {
  std::vector<Line> lines;
  for (std::size_t column = 0; column < columns.size(); ++column) {
    for (const Result& result : columns[column].report.results) {
      if (result.is_derived && !every_row) continue;
      const std::string label = result.metric + (every_row ? ' ' + trimmed(result.attribute) : "");
      auto line = std::ranges::find(lines, label, &Line::label);
      if (line == lines.end()) {
        line = lines.insert(line, {label, result.unit, std::vector<const Result*>(columns.size())});
      }
      const Result*& cell = line->cells[column];
      if (cell == nullptr || shows_before(result, *cell)) cell = &result;
    }
  }
  return lines;
}

}  // namespace

Json to_json(const Result& result, std::string_view benchmark, const std::string& device) {
  Json routes = Json::array();
  for (const suite::Trials& route : result.routes) {
    routes.push_back({{"route", route.route},
                      {"value", route.verified() ? Json(median_of(route)) : Json()},
                      {"verified", route.verified()}});
  }
  const suite::Trials& headline = result.headline();
  const Statistics trials = result.verified() ? Statistics::of(headline.values) : Statistics();
  const auto figure = [&](double value) { return result.verified() ? Json(value) : Json(); };
  return {{"name", benchmark},
          {"metric", result.metric},
          {"attribute", trimmed(result.attribute)},
          {"device", device},
          {"unit", result.unit},
          {"value", figure(trials.median)},
          {"verified", result.verified()},
          {"failure", result.verified() ? Json() : Json(headline.failure)},
          {"spread", figure(trials.spread())},
          {"min", figure(trials.least)},
          {"max", figure(trials.most)},
          {"trials", headline.values.size()},
          {"share", result.share ? Json(result.share->fraction) : Json()},
          {"ceiling", result.share ? Json(result.share->ceiling) : Json()},
          {"route", headline.route},
          {"routes", routes}};
}

std::string format_results(std::string_view benchmark, std::span<const Column> columns,
                           bool every_row) {
  const std::vector<Line> lines = lines_of(columns, every_row);
  const bool is_alone = columns.size() == 1;
  std::size_t width = 28;
  for (const Line& line : lines) width = std::max(width, line.label.size() + 1);

  std::string text;
  const auto add = [&](const std::string& line) {
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  };
  std::string heading = fmt::format("\n{:<{}}", benchmark, width + 10);
  for (const Column& column : columns) {
    if (!is_alone && !lines.empty()) heading += fmt::format("{:>10}{:22}", column.device, "");
  }
  add(heading);
  for (const Line& line : lines) {
    std::string row = fmt::format("  {:<{}}{:<8}", line.label, width, line.unit);
    for (const Result* const cell : line.cells) {
      row += cell != nullptr ? format_figures(*cell) : fmt::format("{:>10}{:22}", '-', "");
    }
    add(is_alone ? row + "  " + format_routes(*line.cells.front()) : row);
  }
  for (const Column& column : columns) {
    for (const std::string& omission : column.report.omissions) {
      add(fmt::format("  left out on {}: {}", column.device, omission));
    }
  }
  return text;
}

}  // namespace yoke::cli
