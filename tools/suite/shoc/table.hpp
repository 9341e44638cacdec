#pragma once

// The table that each of SHOC's programs prints. Scripts split its rows at white space, and read
// them by position.

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "suite/ranks/summary.hpp"

namespace yoke::suite::shoc {

std::string format_table(std::span<const Result> results);

/// Of a parallel run, with a report and a name for each rank. A result becomes five rows, such as
/// `Scan(max)`: the suffix is the statistic within a rank, and the columns are those across ranks.
std::string format_table(std::span<const Report> reports, std::span<const std::string> rank_names);

struct Row {
  std::string test;
  std::string within_rank;  ///< in a parallel run, the suffix without its brackets
  std::string unit;
  std::optional<Statistics> statistics;  ///< nothing for N/A
};

/// The rows of a log, ours or SHOC's. Other lines are left out.
std::vector<Row> parse_table(std::string_view log);

}  // namespace yoke::suite::shoc
