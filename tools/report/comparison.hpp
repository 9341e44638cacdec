#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "report/run.hpp"

namespace yoke::report {

/// From the mildest to the gravest.
enum class Finding : std::uint8_t { unmatched, same, faster, slower, not_tested, wrong };

const char* name_of(Finding finding);

/// One figure, beside what it is held to. It points into the runs.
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

// A change is flagged only beyond both its noise and `tolerance`, which is a share. Both functions
// throw `InputError` for a run without rates, and if no two figures are alike.

/// Holds each figure of `after` to the same device's in `before`, or else to its like hardware's.
Comparison compare_with(const Run& before, const Run& after, double tolerance);

/// Holds each figure to the median of like hardware in all the runs.
Comparison compare_fleet(std::span<const Run> runs, double tolerance);

/// A heading and a line for each row. No cell can act as a spreadsheet's formula.
std::string to_csv(const Comparison& comparison);

}  // namespace yoke::report
