#pragma once

// The suite's results as text and as JSON.

#include <span>

#include "cli/invocation.hpp"
#include "suite/ranks/summary.hpp"
#include "suite/ranks/team.hpp"

namespace yoke::cli {

/// A wrong answer gets no figures.
Json to_json(const suite::Result& result, std::string_view benchmark, const std::string& device);

struct Column {
  std::string device;
  suite::Report report;
  std::optional<double> joules;  ///< of the whole benchmark, with its preparation and its checks
};

/// One benchmark, with a column for each device if there are several. Unless `every_row`, a metric
/// shows its best row only, and those that restate another are left out.
std::string format_results(std::string_view benchmark, std::span<const Column> columns,
                           bool every_row);

Json to_json(const suite::Summary& summary, std::string_view benchmark, const suite::Team& team);

/// One benchmark on all the ranks, with its outliers. `every_row` is as above.
std::string format_results(std::string_view benchmark, std::span<const suite::Report> reports,
                           const suite::Team& team, bool every_row);

}  // namespace yoke::cli
