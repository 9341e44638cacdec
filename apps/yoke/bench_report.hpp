#pragma once

// The suite's results as text and as JSON.

#include <span>

#include "cli/invocation.hpp"
#include "suite/runner.hpp"

namespace yoke::cli {

/// A wrong answer gets no figures.
Json to_json(const suite::Result& result, std::string_view benchmark, const std::string& device);

struct Column {
  std::string device;
  suite::Report report;
};

/// One benchmark, with a column for each device if there are several. Unless `every_row`, a metric
/// shows its best row only, and those that restate another are left out.
std::string format_results(std::string_view benchmark, std::span<const Column> columns,
                           bool every_row);

}  // namespace yoke::cli
