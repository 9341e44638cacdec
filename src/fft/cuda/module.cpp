// The module `fft-cuda`.

#include <future>
#include <map>

#include "device/cuda/nvrtc.hpp"
#include "device/cuda/status.hpp"
#include "fft/cuda/compiler.hpp"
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

  /// A kernel takes about half a second to compile, and is then about twice as quick. A smaller
  /// problem would gain under 20 microseconds a call.
  [[nodiscard]] Index points_worth_compiling() const override { return Index{1} << 21; }

  [[nodiscard]] std::vector<gpu::PassKernel> kernels_for(
      std::span<const gpu::Pass> passes) override {
    constexpr std::size_t max_codes = 256;
    if (codes_.size() > max_codes) codes_.clear();
    std::map<std::string, std::future<std::string>> compiling;
    for (const gpu::Pass& pass : passes) {
      const std::string source = source_of(pass);
      if (pass.has_own_kernel && !codes_.contains(source))
        compiling[source] =
            std::async(std::launch::async, compile, source, device_.info().architecture);
    }
    for (auto& [source, code] : compiling) codes_.emplace(source, code.get());
    std::vector<gpu::PassKernel> kernels;
    for (const gpu::Pass& pass : passes) kernels.push_back(kernel_for(pass));
    return kernels;
  }

  void map(device::Queue& queue, Index count, const gpu::Map& map) override {
    launch_map(stream_of(queue), count, map);
  }

 private:
  [[nodiscard]] gpu::PassKernel kernel_for(const gpu::Pass& pass) const {
    if (!pass.has_own_kernel) {
      return [pass](device::Queue& queue, const gpu::PassData& data) {
        launch_pass(stream_of(queue), pass, data);
      };
    }
    const auto code = std::make_shared<yoke::cuda::LoadedCode>(device_, codes_.at(source_of(pass)));
    return [pass, code, kernel = code->kernel("run", pass.shared_bytes)](device::Queue& queue,
                                                                         gpu::PassData data) {
      std::array<void*, 1> arguments{&data};
      code->launch(kernel, queue, pass.blocks(data), pass.form.threads, arguments.data(),
                   pass.shared_bytes);
    };
  }

  device::Device& device_;
  int chip_bytes_ = 0;
  std::map<std::string, std::string> codes_;  ///< by source, which is the same for any batch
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
