// The module `pricing-cuda`.

#include "bsde/book/kernels.hpp"
#include "bsde/cuda/sweep.hpp"
#include "yoke/export.hpp"

namespace yoke::bsde::cuda {
namespace {

class CudaKernels final : public Kernels {
 public:
  explicit CudaKernels(device::Device& device) : device_(device) {
    const device::Current current(device_);
    node_limit_ = prepare_sweeps();
  }

  [[nodiscard]] int node_limit() const override { return node_limit_; }

  void sweep(device::Queue& queue, const Batch& batch) override {
    const device::Current current(device_);
    for (const Run& run : batch.runs) {
      launch_sweeps(static_cast<cudaStream_t>(queue.native_handle()), batch.terms,
                    batch.tasks + run.first, batch.results + run.first, run.count, run.nodes);
    }
  }

 private:
  device::Device& device_;
  int node_limit_ = 0;
};

class CudaModule final : public KernelModule {
 public:
  std::unique_ptr<Kernels> make_kernels(device::Device& device) override {
    return std::make_unique<CudaKernels>(device);
  }
};

}  // namespace
}  // namespace yoke::bsde::cuda

extern "C" YOKE_API yoke::bsde::KernelModule* yoke_pricing_v2() {
  static yoke::bsde::cuda::CudaModule module;
  return &module;
}
