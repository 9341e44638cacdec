// The module `pricing-cuda`.

#include "pricing/kernels.hpp"
#include "pricing/cuda/sweep.hpp"
#include "yoke/export.hpp"

namespace yoke::pricing::cuda {
namespace {

class CudaKernels final : public Kernels {
 public:
  explicit CudaKernels(device::Device& device) : device_(device) {
    const device::Current current(device_);
    workspace_limit_ = prepare_sweeps();
  }

  [[nodiscard]] int workspace_limit() const override { return workspace_limit_; }

  void sweep(device::Queue& queue, const Batch& batch) override {
    const device::Current current(device_);
    const Run& run = batch.run;
    launch_sweeps(static_cast<cudaStream_t>(queue.native_handle()),
                  {batch.terms, batch.tasks + run.first, batch.results + run.first, run.count,
                   run.nodes, run.workspace, run.is_staged},
                  device_.info().units);
  }

 private:
  device::Device& device_;
  int workspace_limit_ = 0;
};

class CudaModule final : public KernelModule {
 public:
  std::unique_ptr<Kernels> make_kernels(device::Device& device) override {
    return std::make_unique<CudaKernels>(device);
  }
};

}  // namespace
}  // namespace yoke::pricing::cuda

extern "C" YOKE_API yoke::pricing::KernelModule* yoke_pricing_v3() {
  static yoke::pricing::cuda::CudaModule module;
  return &module;
}
