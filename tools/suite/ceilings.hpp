#pragma once

#include <map>
#include <optional>
#include <string>

#include "suite/harness.hpp"

namespace yoke::suite {

// Each reports one result, which uses only the resource that it measures. The folders stream,
// max_flops and bus define them.
void probe_memory(Harness& harness);
void probe_arithmetic(Harness& harness, Arithmetic arithmetic);
void probe_bus(Harness& harness);

/// A device's measured peak rates, each measured and checked when it is first needed.
class Ceilings {
 public:
  explicit Ceilings(Harness& harness) : harness_(harness) {}

  /// Nothing if the result has no `Demand`, or if the ceiling could not be verified. No benchmark
  /// may be running.
  [[nodiscard]] std::optional<Share> share_of(const Result& result);

 private:
  double per_second(const std::string& name, const std::function<void(Harness&)>& probe);

  Harness& harness_;
  std::map<std::string, double> known_;
};

}  // namespace yoke::suite
