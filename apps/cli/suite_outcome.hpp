#pragma once

#include <fmt/format.h>

#include "cli/outcome.hpp"
#include "suite/runner.hpp"

namespace yoke::cli {

/// A benchmark's first wrong answer, or else the error that ended it.
inline Outcome outcome_of(const suite::Report& report, std::string_view benchmark,
                          const device::DeviceInfo& device) {
  Outcome outcome;
  for (const suite::Result& result : report.results) {
    if (result.verified()) continue;
    outcome.merge({Outcome::wrong_answer,
                   fmt::format("{} gave a wrong answer on {} ({}, {}): {}", benchmark, device.id(),
                               result.metric, result.headline().route, result.headline().failure)});
  }
  try {
    if (report.error) std::rethrow_exception(report.error);
  } catch (const std::exception&) {
    Outcome error = Outcome::of_current_exception();
    error.message = fmt::format("{} on {}: {}", benchmark, device.id(), error.message);
    outcome.merge(error);
  }
  return outcome;
}

}  // namespace yoke::cli
