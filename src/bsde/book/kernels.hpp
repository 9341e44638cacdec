#pragma once

#include <memory>
#include <vector>

#include "bsde/book/terms.hpp"
#include "device/device.hpp"

namespace yoke::bsde {

/// Neighbouring tasks of about one size.
struct Run {
  int first = 0;
  int count = 0;
  int nodes = 0;  ///< the most that any of them has
};

/// Sweeps to make. The arrays are in the device's memory.
struct Batch {
  const Terms* terms = nullptr;
  const Task* tasks = nullptr;
  SweepResult* results = nullptr;  ///< one for each task
  std::vector<Run> runs;           ///< the largest tasks first
};

class Kernels {
 public:
  virtual ~Kernels() = default;

  /// The widest grid that the device can hold on chip.
  [[nodiscard]] virtual int node_limit() const = 0;

  virtual void sweep(device::Queue& queue, const Batch& batch) = 0;
};

Kernels& kernels_for(device::Device& device);

/// What the module `pricing-<back end>` provides.
class KernelModule {
 public:
  static constexpr const char* entry = "yoke_pricing_v2";

  virtual ~KernelModule() = default;
  virtual std::unique_ptr<Kernels> make_kernels(device::Device& device) = 0;
};

}  // namespace yoke::bsde
