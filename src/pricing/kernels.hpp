#pragma once

#include <algorithm>
#include <memory>

#include "device/device.hpp"
#include "pricing/terms.hpp"

namespace yoke::pricing {

/// Consecutive tasks of similar size.
struct Run {
  int first = 0;
  int count = 0;
  int nodes = 0;      ///< the most that any of them has
  int workspace = 0;  ///< likewise, in doubles
  bool is_staged = false;

  void include(const Run& more) {
    count += more.count;
    nodes = std::max(nodes, more.nodes);
    workspace = std::max(workspace, more.workspace);
  }
};

/// Sweeps to make. The arrays are in the device's memory.
struct Batch {
  const Terms* terms = nullptr;
  const Task* tasks = nullptr;
  SweepResult* results = nullptr;  ///< one for each task
  Run run;
};

class Kernels {
 public:
  virtual ~Kernels() = default;

  /// The largest workspace that the device can hold on chip, in doubles.
  [[nodiscard]] virtual int workspace_limit() const = 0;

  virtual void sweep(device::Queue& queue, const Batch& batch) = 0;
};

Kernels& kernels_for(device::Device& device);

/// What the module `pricing-<back end>` provides.
class KernelModule {
 public:
  static constexpr const char* entry = "yoke_pricing_v3";

  virtual ~KernelModule() = default;
  virtual std::unique_ptr<Kernels> make_kernels(device::Device& device) = 0;
};

}  // namespace yoke::pricing
