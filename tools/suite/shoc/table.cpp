#include "suite/shoc/table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <sstream>

#include "core/numbers.hpp"

namespace yoke::suite::shoc {
namespace {

/// Leading spaces stay, since they sort numbers; any others would split the field.
std::string field(std::string text) {
  const auto body = std::ranges::find_if(text, [](char c) { return c != ' '; });
  text.erase(std::remove_if(body, text.end(), [](unsigned char c) { return c <= ' '; }),
             text.end());
  return (text.empty() ? "-" : text) + '\t';
}

constexpr std::string_view heading = "test\tatts\tunits\tmedian\tmean\tstddev\tmin\tmax\t";
constexpr std::string_view note = "\nNote: a result is N/A if its answer was wrong.\n";
constexpr const char* no_figures = "N/A\tN/A\tN/A\tN/A\tN/A\t";

constexpr std::array<std::pair<const char*, double Statistics::*>, 5> columns{
    {{"median", &Statistics::median},
     {"mean", &Statistics::mean},
     {"stddev", &Statistics::deviation},
     {"min", &Statistics::min},
     {"max", &Statistics::max}}};

std::string figures(const Statistics& statistics) {
  std::string text;
  for (const auto& [name, column] : columns) text += fmt::format("{:g}\t", statistics.*column);
  return text;
}

std::string format_row(const Result& result) {
  std::string row = field(result.metric) + field(result.attribute) + field(result.unit);
  if (!result.verified()) return row + no_figures + '\n';
  const std::vector<double>& trials = result.headline().values;
  row += figures(Statistics::of(trials));
  for (const double value : trials) row += fmt::format("{:g}\t", value);
  return row + '\n';
}

/// "Scan(max)(*)" is the test Scan, with max within each rank.
Row named(std::string test, std::string unit) {
  if (test.ends_with("(*)")) test.resize(test.size() - 3);
  for (const auto& [name, column] : columns) {
    const std::string suffix = fmt::format("({})", name);
    if (!test.ends_with(suffix)) continue;
    return {test.substr(0, test.size() - suffix.size()), name, std::move(unit)};
  }
  return {std::move(test), "", std::move(unit)};
}

}  // namespace

std::string format_table(std::span<const Result> results) {
  std::size_t trials = 0;
  std::vector<std::string> rows;
  for (const Result& result : results) {
    trials = std::max(trials, result.headline().values.size());
    rows.push_back(format_row(result));
  }
  std::ranges::sort(rows);

  std::string table(heading);
  for (std::size_t k = 0; k < trials; ++k) table += fmt::format("trial{}\t", k);
  table += '\n';
  for (const std::string& row : rows) table += row;
  return table.append(note);
}

std::string format_table(std::span<const Report> reports, std::span<const std::string> rank_names) {
  std::vector<std::string> rows;
  std::string outliers;
  for (const Summary& summary : summarize(reports)) {
    const char* const lacks_a_rank = summary.entries.size() < reports.size() ? "(*)" : "";
    for (const auto& [name, within] : columns) {
      rows.push_back(field(fmt::format("{}({}){}", summary.metric, name, lacks_a_rank)) +
                     field(summary.attribute) + field(summary.unit) +
                     (summary.verified() ? figures(summary.across(within)) : no_figures) + '\n');
    }
    for (const Outlier& outlier : summary.outliers()) {
      outliers += fmt::format("Outlier ({}): {} has a mean of {:g} in {}{}\n", outlier.kind(),
                              rank_names[outlier.rank], outlier.mean, field(summary.metric),
                              field(summary.attribute));
    }
  }
  std::ranges::sort(rows);
  return fmt::format("{}\n{}{}It is marked (*) if a rank had no value.\n\n{}", heading,
                     fmt::join(rows, ""), note,
                     outliers.empty() ? "No rank is an outlier.\n" : outliers);
}

std::vector<Row> parse_table(std::string_view log) {
  std::vector<Row> rows;
  std::istringstream lines{std::string(log)};
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    const std::vector<std::string> fields(std::istream_iterator<std::string>{words}, {});
    if (fields.size() < 8) continue;
    std::array<double, 5> numbers{};
    bool has_numbers = true;
    for (std::size_t k = 0; k < numbers.size(); ++k) {
      const std::optional<double> number = parse_real(fields[3 + k]);
      has_numbers = has_numbers && number;
      numbers[k] = number.value_or(0);
    }
    const auto [median, mean, deviation, least, most] = numbers;
    if (!has_numbers && fields[3] != "N/A") continue;
    Row& row = rows.emplace_back(named(fields[0], fields[2]));
    if (has_numbers) row.statistics = {median, mean, deviation, least, most};
  }
  return rows;
}

}  // namespace yoke::suite::shoc
