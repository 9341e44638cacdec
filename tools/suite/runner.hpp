#pragma once

#include <exception>

#include "suite/catalog.hpp"
#include "suite/ceilings.hpp"

namespace yoke::suite {

struct Report : Findings {
  std::exception_ptr error;  ///< what ended the benchmark early, if anything
  double seconds = 0;
};

/// Runs benchmarks on one device.
class Runner {
 public:
  Runner(ContextState& context, device::Device& device, Team* team = nullptr)
      : harness_(context, device, team) {}
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;

  [[nodiscard]] const device::DeviceInfo& device() const { return harness_.device().info(); }

  /// Throws nothing, so that one benchmark's failure leaves the rest to run.
  [[nodiscard]] Report run(const Benchmark& benchmark, const Settings& settings);

 private:
  Harness harness_;
  Ceilings ceilings_{harness_};
};

}  // namespace yoke::suite
