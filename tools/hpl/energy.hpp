#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "comm/binding.hpp"
#include "telemetry/sensors.hpp"

namespace yoke::hpl {

/// The energy that a grid's devices take between `start` and `joules`. A card or a CPU that several
/// ranks share counts once.
class GridEnergy {
 public:
  /// The first `bindings` are those of the `ranks`; a process alone needs none.
  GridEnergy(const comm::Group& ranks, std::span<const comm::RankBinding> bindings)
      : ranks_(ranks),
        bindings_(bindings.first(std::min<std::size_t>(bindings.size(), ranks.size()))) {}

  /// Counts one of this rank's devices, as every rank that shares it must.
  void add(const device::DeviceInfo& device, std::unique_ptr<telemetry::Sensors> sensors);

  void start();

  /// On every rank; absent unless all counters could be read.
  [[nodiscard]] std::optional<double> joules() const;

 private:
  struct Counter {
    std::unique_ptr<telemetry::Sensors> sensors;
    Index sharers;
    std::optional<telemetry::EnergyMeter> meter;
  };

  const comm::Group& ranks_;
  std::span<const comm::RankBinding> bindings_;
  std::vector<Counter> counters_;
};

}  // namespace yoke::hpl
