#pragma once

// The table that each of SHOC's programs prints. Scripts split its rows at white space, and read
// them by position.

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "suite/result.hpp"

namespace yoke::suite::shoc {

std::string format_table(std::span<const Result> results);

struct Row {
  std::string test;
  std::string unit;
  std::optional<Statistics> statistics;  ///< nothing for N/A
};

/// The rows of a log, ours or SHOC's. Other lines are left out.
std::vector<Row> parse_table(std::string_view log);

}  // namespace yoke::suite::shoc
