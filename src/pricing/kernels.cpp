#include "pricing/kernels.hpp"

#include "device/module.hpp"
#include "device/task_device.hpp"
#include "pricing/cpu/sweeps.hpp"

namespace yoke::pricing {
namespace {

/// For a device that uses the GPU's schedule but runs host code.
class HostKernels final : public Kernels {
 public:
  [[nodiscard]] int workspace_limit() const override { return max_workspace_size; }

  void sweep(device::Queue& queue, const Batch& batch) override {
    device::launch(queue, batch.run.count, [batch](Index k) {
      const Task task = batch.tasks[batch.run.first + k];
      batch.results[batch.run.first + k] =
          cpu::sweep(cpu::vector_units().front(), batch.terms[task.contract], task);
    });
  }
};

}  // namespace

Kernels& kernels_for(device::Device& device) {
  return device.kernels<Kernels>([&]() -> std::unique_ptr<Kernels> {
    if (device::runs_host_kernels(device)) return std::make_unique<HostKernels>();
    return device::load_module<KernelModule>("pricing-" + device.info().backend)
        .make_kernels(device);
  });
}

}  // namespace yoke::pricing
