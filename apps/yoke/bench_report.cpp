#include "bench_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/units.hpp"

namespace yoke::cli {
namespace {

using suite::Result;
using suite::Statistics;
using suite::Summary;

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
                     result.headline().values.size() == 1
                         ? "once"
                         : fmt::format("±{:.1f}%", 100 * trials.spread()),
                     share);
}

std::string format_routes(const Result& result) {
  std::string text = result.headline().route;
  if (!result.verified()) return text + ": " + result.headline().failure;
  for (const suite::Trials& other : std::span(result.routes).subspan(1)) {
    text += fmt::format("; {} {}", other.route, format_value(median_of(other)));
  }
  return text;
}

/// Wrong answers sort first, so that a correct one never hides them.
bool shows_before(const Result& a, const Result& b) {
  if (!a.verified() || !b.verified()) return b.verified();
  return (median_of(a.headline()) < median_of(b.headline())) == a.is_time;
}

struct Line {
  std::string label;
  std::string unit;
  std::vector<const Result*> cells;
};

/// The cells' work per joule, under their rates; empty if none has any.
std::string format_efficiency(const Line& line) {
  std::string text;
  for (const Result* const cell : line.cells) {
    const bool is_metered = cell != nullptr && cell->per_joule;
    text += fmt::format("{:>10}{:22}", is_metered ? format_value(*cell->per_joule) : "", "");
  }
  return text.erase(text.find_last_not_of(' ') + 1);
}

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

bool shows_before(const Summary& a, const Summary& b) {
  if (!a.verified() || !b.verified()) return b.verified();
  return (a.across(&Statistics::median).median < b.across(&Statistics::median).median) == a.is_time;
}

std::vector<Summary> best_of_each_metric(const std::vector<Summary>& summaries) {
  std::vector<Summary> best;
  for (const Summary& summary : summaries) {
    if (summary.is_derived) continue;
    const auto known = std::ranges::find(best, summary.metric, &Summary::metric);
    if (known == best.end()) {
      best.push_back(summary);
    } else if (shows_before(summary, *known)) {
      *known = summary;
    }
  }
  return best;
}

/// The rest of a metric's line, and a line for each outlier.
std::string format_figures(const Summary& summary, const suite::Team& team) {
  if (!summary.verified()) {
    return fmt::format("{:>11} on rank{} {}\n", "WRONG", summary.wrong_ranks.size() > 1 ? "s" : "",
                       fmt::join(summary.wrong_ranks, ", "));
  }
  const Statistics across = summary.across(&Statistics::median);
  std::string text =
      fmt::format("{:>11}{:>11}{:>11}{:>9}{:>7}\n", format_value(across.median),
                  format_value(across.min), format_value(across.max),
                  fmt::format("±{:.1f}%", 100 * across.spread()), summary.entries.size());
  for (const suite::Outlier& outlier : summary.outliers()) {
    text += fmt::format("    {} outlier: {}, with a mean of {}\n", outlier.kind(),
                        team.name_of(outlier.rank), format_value(outlier.mean));
  }
  return text;
}

/// A line for each reason.
std::string format_omissions(std::span<const suite::Report> reports) {
  std::map<std::string, std::vector<int>> ranks_by_reason;
  for (int rank = 0; rank < std::ssize(reports); ++rank) {
    for (const std::string& reason : reports[rank].omissions) {
      std::vector<int>& ranks = ranks_by_reason[reason];
      if (ranks.empty() || ranks.back() != rank) ranks.push_back(rank);
    }
  }
  std::string text;
  for (const auto& [reason, ranks] : ranks_by_reason) {
    const std::string where =
        ranks.size() == reports.size()
            ? "every rank"
            : fmt::format("rank{} {}", ranks.size() > 1 ? "s" : "", fmt::join(ranks, ", "));
    text += fmt::format("  left out on {}: {}\n", where, reason);
  }
  return text;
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
          {"min", figure(trials.min)},
          {"max", figure(trials.max)},
          {"trials", headline.values.size()},
          {"share", result.share ? Json(result.share->fraction) : Json()},
          {"ceiling", result.share ? Json(result.share->ceiling) : Json()},
          {"joules", result.per_joule ? Json(*headline.joules) : Json()},
          {"work_per_joule", result.per_joule ? Json(*result.per_joule) : Json()},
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
    if (const std::string efficiency = format_efficiency(line); !efficiency.empty()) {
      add(fmt::format("  {:<{}}{}", "  for each watt", width + 8, efficiency));
    }
  }
  for (const Column& column : columns) {
    for (const std::string& omission : column.report.omissions) {
      add(fmt::format("  left out on {}: {}", column.device, omission));
    }
    if (column.joules) {
      add(fmt::format("  {:.0f} J in all on {}, in {}", *column.joules, column.device,
                      format_seconds(column.report.seconds)));
    }
  }
  return text;
}

Json to_json(const Summary& summary, std::string_view benchmark, const suite::Team& team) {
  Json outliers = Json::array();
  for (const suite::Outlier& outlier : summary.outliers()) {
    outliers.push_back({{"rank", outlier.rank},
                        {"host", team.binding(outlier.rank).host},
                        {"device", team.binding(outlier.rank).device},
                        {"mean", outlier.mean},
                        {"kind", outlier.kind()}});
  }
  const Statistics across = summary.verified() ? summary.across(&Statistics::median) : Statistics();
  const auto figure = [&](double value) { return summary.verified() ? Json(value) : Json(); };
  return {{"name", benchmark},
          {"metric", summary.metric},
          {"attribute", trimmed(summary.attribute)},
          {"unit", summary.unit},
          {"ranks", summary.entries.size() + summary.wrong_ranks.size()},
          {"verified", summary.verified()},
          {"wrong_ranks", summary.wrong_ranks},
          {"median", figure(across.median)},
          {"mean", figure(across.mean)},
          {"spread", figure(across.spread())},
          {"min", figure(across.min)},
          {"max", figure(across.max)},
          {"outliers", outliers}};
}

std::string format_results(std::string_view benchmark, std::span<const suite::Report> reports,
                           const suite::Team& team, bool every_row) {
  std::vector<Summary> summaries = summarize(reports);
  if (!every_row) summaries = best_of_each_metric(summaries);
  const auto label = [&](const Summary& summary) {
    return summary.metric + (every_row ? ' ' + trimmed(summary.attribute) : "");
  };
  std::size_t width = 28;
  for (const Summary& summary : summaries) width = std::max(width, label(summary).size() + 1);

  std::string text = summaries.empty()
                         ? fmt::format("\n{}\n", benchmark)
                         : fmt::format("\n{:<{}}{:>11}{:>11}{:>11}{:>9}{:>7}\n", benchmark,
                                       width + 14, "median", "min", "max", "spread", "ranks");
  for (const Summary& summary : summaries) {
    text += fmt::format("  {:<{}}{:<12}{}", label(summary), width, summary.unit,
                        format_figures(summary, team));
  }
  return text + format_omissions(reports);
}

}  // namespace yoke::cli
