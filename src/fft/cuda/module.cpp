// The module `fft-cuda`.

#include "device/cuda/status.hpp"
#include "fft/cuda/cufft.hpp"
#include "fft/cuda/launch.hpp"
#include "fft/gpu/kernels.hpp"
#include "yoke/export.hpp"

namespace yoke::fft::cuda {
namespace {

cudaStream_t stream_of(const device::Queue& queue) {
  return static_cast<cudaStream_t>(queue.native_handle());
}

class CudaKernels final : public gpu::Kernels {
 public:
  explicit CudaKernels(device::Device& device) : device_(device) {
    yoke::cuda::check(cudaDeviceGetAttribute(&chip_bytes_, cudaDevAttrMaxSharedMemoryPerBlockOptin,
                                             device.info().index),
                      "measure shared memory");
  }

  [[nodiscard]] std::unique_ptr<Executable> vendor_transform(const Problem& problem) override {
    return plan_with_cufft(device_, problem);
  }

  [[nodiscard]] Index chip_bytes() const override { return chip_bytes_; }

  void convolve(device::Queue& queue, int points, const gpu::Convolution<float>& work) override {
    launch_convolution(stream_of(queue), points, work);
  }

  void convolve(device::Queue& queue, int points, const gpu::Convolution<double>& work) override {
    launch_convolution(stream_of(queue), points, work);
  }

  void map(device::Queue& queue, Index count, const gpu::Map& map) override {
    launch_map(stream_of(queue), count, map);
  }

 private:
  device::Device& device_;
  int chip_bytes_ = 0;
};

class CudaModule final : public EngineModule {
 public:
  [[nodiscard]] std::unique_ptr<Engine> make_engine(device::Device& device) override {
    return gpu::make_engine(device, std::make_unique<CudaKernels>(device));
  }
};

}  // namespace
}  // namespace yoke::fft::cuda

extern "C" YOKE_API yoke::fft::EngineModule* yoke_fft_v2() {
  static yoke::fft::cuda::CudaModule module;
  return &module;
}
