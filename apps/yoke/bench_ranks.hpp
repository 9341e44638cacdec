#pragma once

#include "cli/invocation.hpp"
#include "suite/ranks/team.hpp"
#include "suite/runner.hpp"

namespace yoke::cli {

/// `yoke bench` under a launcher: each benchmark on all the ranks at once.
class BenchOnRanks {
 public:
  /// Binds this rank to its device and cores.
  BenchOnRanks(Invocation& invocation, suite::Catalog benchmarks);

  /// Adds to the invocation's result. On rank 0, returns whether every rank succeeded.
  [[nodiscard]] bool run(const suite::Settings& settings, bool every_row);

 private:
  void report_bindings();
  void record(const suite::Benchmark& benchmark, std::span<const suite::Report> reports);

  Invocation& invocation_;
  suite::Catalog benchmarks_;
  device::Device& device_;
  suite::Team team_;
  suite::Runner runner_;
};

}  // namespace yoke::cli
