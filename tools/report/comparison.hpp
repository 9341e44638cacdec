#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "report/run.hpp"

namespace yoke::report {

/// In order of increasing severity.
enum class Finding : std::uint8_t { unmatched, same, faster, slower, not_tested, wrong };

const char* name_of(Finding finding);

/// One figure and its baseline. It points into the runs.
struct Row {
  const Run* run = nullptr;
  const Device* device = nullptr;
  const Figure* figure = nullptr;
  Finding finding = Finding::unmatched;
  std::optional<double> baseline;
  std::optional<double> change;  ///< in speed: -0.1 is 10% slower, for a time as for a rate
  double noise = 0;              ///< twice the deviation of that change, from the trials' spreads
};

/// What is wrong with a run or a device as a whole, such as a hang.
struct Problem {
  Finding finding;
  std::string text;
};

struct Comparison {
  std::vector<Row> rows;
  std::vector<Problem> problems;
  std::vector<std::string> warnings;
};

// A change is flagged only beyond both its noise and `tolerance`, which is a fraction. Both
// functions throw `InputError` for a run without rates, and if no two figures are comparable.

/// Compares each figure of `after` with the same device's in `before`, or else with that of the
/// same kind of hardware.
Comparison compare_with(const Run& before, const Run& after, double tolerance);

/// Compares each figure with the median for the same kind of hardware in all the runs.
Comparison compare_fleet(std::span<const Run> runs, double tolerance);

/// A heading and a line for each row. No cell can act as a spreadsheet's formula.
std::string to_csv(const Comparison& comparison);

}  // namespace yoke::report
