#include "suite/shoc/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <sstream>

#include "io/numbers.hpp"

namespace yoke::suite::shoc {
namespace {

/// Leading spaces stay, since they sort numbers; any others would split the field.
std::string field(std::string text) {
  const auto body = std::ranges::find_if(text, [](char c) { return c != ' '; });
  text.erase(std::remove_if(body, text.end(), [](unsigned char c) { return c <= ' '; }),
             text.end());
  return (text.empty() ? "-" : text) + '\t';
}

std::string format_row(const Result& result) {
  std::string row = field(result.metric) + field(result.attribute) + field(result.unit);
  if (!result.verified()) return row + "N/A\tN/A\tN/A\tN/A\tN/A\t\n";
  const std::vector<double>& trials = result.headline().values;
  const auto [median, mean, deviation, least, most] = Statistics::of(trials);
  for (const double value : {median, mean, deviation, least, most}) {
    row += fmt::format("{:g}\t", value);
  }
  for (const double value : trials) row += fmt::format("{:g}\t", value);
  return row + '\n';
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

  std::string table = "test\tatts\tunits\tmedian\tmean\tstddev\tmin\tmax\t";
  for (std::size_t k = 0; k < trials; ++k) table += fmt::format("trial{}\t", k);
  table += '\n';
  for (const std::string& row : rows) table += row;
  return table + "\nNote: a result is N/A if its answer was wrong.\n";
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
      const std::optional<double> number = io::parse_real(fields[3 + k]);
      has_numbers = has_numbers && number;
      numbers[k] = number.value_or(0);
    }
    const auto [median, mean, deviation, least, most] = numbers;
    if (has_numbers) {
      rows.push_back({fields[0], fields[2], Statistics{median, mean, deviation, least, most}});
    } else if (fields[3] == "N/A") {
      rows.push_back({fields[0], fields[2]});
    }
  }
  return rows;
}

}  // namespace yoke::suite::shoc
