#pragma once

// Which device a user asked for, and which one `auto` takes. The choice rests on the devices'
// properties and never on a timing, so one machine always makes the same one.

#include <optional>
#include <string>
#include <string_view>

#include "device/backend.hpp"

namespace yoke::device {

struct Request {
  std::string backend;  ///< "auto", "cpu", "cuda" or "opencl"
  std::optional<int> index;

  /// Reads "auto", "cpu", "cuda[:N]" or "opencl[:N]". Throws `InputError`.
  static Request parse(std::string_view text);
};

/// What the cost model needs to know of a job.
struct Workload {
  double flops = 0;           ///< at the speed of a matrix product
  double serial_steps = 0;    ///< that each wait for the whole device, such as pivot searches
  double transfer_bytes = 0;  ///< between host and GPU, both ways together
  double device_bytes = 0;    ///< that a GPU must hold
  /// False for a benchmark, whose clock starts after the device has.
  bool pays_for_start_up = true;
  bool runs_on_opencl = false;  ///< which `auto` never takes
};

inline constexpr double gpu_start_up_seconds = 0.3;

double estimate_cpu_seconds(const Workload& work, const DeviceInfo& cpu);
double estimate_gpu_seconds(const Workload& work, const DeviceInfo& gpu);

struct Decision {
  std::optional<int> gpu;  ///< the index of the GPU, or nothing for the CPU
  std::string reason;
};

/// The device that should finish `work` first. `memory_limit` bounds what a GPU may hold.
Decision decide(const Workload& work, const DeviceInfo& cpu, const Inventory& gpus,
                double memory_limit);

}  // namespace yoke::device
