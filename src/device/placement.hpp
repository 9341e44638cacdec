#pragma once

// Which device a user asked for, and which one `auto` takes. Every job states its `Costs`, and
// `decide` compares them. Most jobs derive them from a `Workload` and the devices' properties, so
// one machine always makes the same choice. A job that is bound by the bus may use `MeasuredRate`s.

#include <array>
#include <functional>
#include <limits>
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

/// A job's size, from which `costs_of` estimates its times.
struct Workload {
  double flops = 0;           ///< at the speed of a matrix product
  double fp32_flops = 0;      ///< that a GPU which is weak in FP64 may do in their place; 0 if none
  double serial_steps = 0;    ///< that each wait for the whole device, such as pivot searches
  double transfer_bytes = 0;  ///< between host and GPU, both ways together
  double device_bytes = 0;    ///< that a GPU must hold
  /// False for a benchmark, whose clock starts after the device has.
  bool pays_for_start_up = true;
  bool runs_on_opencl = false;  ///< which `auto` never takes
};

/// Seconds for each byte. A first run pays for starting up and for fresh pages, so the modelled
/// rate is used until there is a second run, and from then on the better of the latest two.
class MeasuredRate {
 public:
  void observe(double seconds, double bytes);
  [[nodiscard]] double or_else(double modelled) const;

 private:
  std::array<double, 2> latest_{};
};

struct GpuEstimate {
  double seconds = std::numeric_limits<double>::infinity();
  double share = 1;  ///< of the work; the CPU does the rest at the same time
};

/// A job's estimated times.
struct Costs {
  double cpu_seconds = 0;
  /// Without the time to start the GPU.
  std::function<GpuEstimate(const DeviceInfo& gpu)> on_gpu;
  /// The reason for the user, from the estimate with start-up and whether `gpu` was chosen.
  std::function<std::string(const DeviceInfo& gpu, const GpuEstimate&, bool is_chosen)> explain;
  double device_bytes = 0;  ///< that a GPU must hold
  /// Only the usable GPU with the most of this is considered.
  double DeviceInfo::* ranked_by = &DeviceInfo::peak_flops;
  bool pays_for_start_up = true;

  /// Then the GPUs should not be listed, since even that starts their driver.
  [[nodiscard]] bool ends_before_a_gpu_starts() const;
};

Costs costs_of(const Workload& work, const DeviceInfo& cpu);

struct BestGpu {
  const DeviceInfo* gpu = nullptr;  ///< in the inventory
  std::string why_none;
};

/// The GPU that `decide` compares with the CPU. `memory_limit` bounds what a GPU may hold.
BestGpu best_gpu(const Costs& costs, const Inventory& gpus, double memory_limit);

struct Decision {
  std::optional<int> gpu;  ///< the index of the GPU, or nothing for the CPU
  std::string reason;
  GpuEstimate on_gpu;  ///< for the best GPU, chosen or not, with its start-up
};

/// The device that should finish first.
Decision decide(const Costs& costs, const Inventory& gpus, double memory_limit);

inline Decision decide(const Workload& work, const DeviceInfo& cpu, const Inventory& gpus,
                       double memory_limit) {
  return decide(costs_of(work, cpu), gpus, memory_limit);
}

}  // namespace yoke::device
