#pragma once

// The hardware properties and sensor readings used to judge a rate.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "device/device.hpp"
#include "telemetry/sensors.hpp"

namespace yoke::check {

/// A device and its surroundings, before any work.
struct Hardware {
  device::DeviceInfo info;
  telemetry::Nameplate plate;
  telemetry::Sample idle;    ///< from before this process started the device
  double free_bytes = 0;     ///< within the memory limit
  bool is_far = false;       ///< not NUMA-local to any CPU that this process may use
  bool runs_opencl = false;  ///< in place of CUDA, whose `info` this is
  int allowed_cpus = 0;
  std::optional<double> cpu_quota;
};

/// What the sensors showed during one test.
struct Conditions {
  std::optional<double> celsius;            ///< the highest
  std::optional<double> watts;              ///< the median
  std::optional<double> clock_mhz;          ///< the median
  telemetry::Throttles throttles;           ///< those that held for a fifth of the time or more
  std::optional<telemetry::PcieLink> link;  ///< the best
  int processes = 0;                        ///< the maximum
  std::int64_t corrected_errors = 0;        ///< new during the test
  std::int64_t uncorrected_errors = 0;
  /// The fraction of our threads' CPU time taken by other processes, after allowing for the CPUs
  /// that we do not use.
  std::optional<double> foreign_cpu_share;

  static Conditions of(std::span<const telemetry::Sample> samples, const Hardware& hardware);
};

}  // namespace yoke::check
