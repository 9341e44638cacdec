#pragma once

#include <gmock/gmock.h>

#include "suite/runner.hpp"

namespace yoke::test {

/// Why that back end has no device here; empty if it has one.
inline std::string why_absent(const std::string& backend) {
  if (backend == "cpu") return "";
  return (backend == "cuda" ? device::cuda_backend() : device::opencl_backend())
      .inventory()
      .problem;
}

/// A device and its runner.
class CheckContext {
 public:
  explicit CheckContext(const std::string& device, ContextOptions options = {.threads = 3})
      : context_((options.device = device, std::move(options))),
        runner_(context_, context_.place({.runs_on_opencl = true})) {}

  /// Throws what ended the benchmark, if anything did.
  suite::Report run(const suite::Benchmark& benchmark, const suite::Settings& settings) {
    suite::Report report = runner_.run(benchmark, settings);
    if (report.error) std::rethrow_exception(report.error);
    return report;
  }

  suite::Report run(std::string_view name, const suite::Settings& settings) {
    return run(suite::find_benchmark(name), settings);
  }

  [[nodiscard]] ContextState& context() { return context_; }

 private:
  ContextState context_;
  suite::Runner runner_;
};

inline void expect_verified(const suite::Report& report) {
  EXPECT_FALSE(report.results.empty());
  for (const suite::Result& result : report.results) {
    EXPECT_EQ(result.headline().failure, "") << result.metric << ", " << result.headline().route;
  }
}

/// Throws if there is none.
inline const suite::Result& result_for(const suite::Report& report, const std::string& metric) {
  const auto found = std::ranges::find(report.results, metric, &suite::Result::metric);
  return report.results.at(found - report.results.begin());
}

}  // namespace yoke::test
