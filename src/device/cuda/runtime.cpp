// The module `runtime-cuda`: kernels compiled at run time, pinned memory and textures.

#include <cuda_runtime_api.h>

#include <optional>

#include "device/cuda/nvrtc.hpp"
#include "device/cuda/status.hpp"
#include "device/program.hpp"

namespace yoke::cuda {
namespace {

using device::Current;
using device::Device;

class CudaKernel final : public device::Kernel {
 public:
  CudaKernel(const LoadedCode& code, const std::string& name)
      : code_(code), function_(code.kernel(name)) {}

 private:
  void launch(device::Queue& queue, device::Grid grid,
              std::span<const device::Argument> arguments) override {
    addresses_.clear();
    for (const device::Argument& argument : arguments) {
      addresses_.push_back(const_cast<void*>(argument.value));
    }
    code_.launch(function_, queue, grid.groups, grid.items, addresses_.data());
  }

  const LoadedCode& code_;
  CUfunction function_;
  std::vector<void*> addresses_;
};

class CudaProgram final : public device::Program {
 public:
  CudaProgram(Device& device, const device::Source& source)
      : device_(device), source_(source.name, source.whole_text()) {}

  void build() override { code_.emplace(device_, source_.compile(device_.info().architecture)); }

  device::Kernel& kernel(const std::string& name) override {
    return kernels_.try_emplace(name, code_.value(), name).first->second;
  }

 private:
  Device& device_;
  NvrtcProgram source_;
  std::optional<LoadedCode> code_;
  std::map<std::string, CudaKernel> kernels_;
};

class Texture final : public device::Image {
 public:
  Texture(Device& device, const float* texels, int width, int height) : device_(device) {
    const Current current(device_);
    const cudaChannelFormatDesc format{32, 32, 32, 32, cudaChannelFormatKindFloat};
    cudaArray_t array = nullptr;
    check(cudaMallocArray(&array, &format, width, height), "allocate a texture");
    array_.reset(array);
    const std::size_t row_bytes = sizeof(float) * 4 * width;
    check(cudaMemcpy2DToArray(array, 0, 0, texels, row_bytes, row_bytes, height,
                              cudaMemcpyHostToDevice),
          "fill a texture");
    check(cudaDeviceSynchronize(),
          "fill a texture");  // our streams do not wait for the default one

    cudaResourceDesc resource{};
    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = array;
    cudaTextureDesc sampling{};
    sampling.addressMode[0] = sampling.addressMode[1] = cudaAddressModeClamp;
    sampling.filterMode = cudaFilterModePoint;
    sampling.readMode = cudaReadModeElementType;
    check(cudaCreateTextureObject(&texture_, &resource, &sampling, nullptr), "create a texture");
  }

  ~Texture() override {
    const Current current(device_);
    device_.abandon();
    cudaDestroyTextureObject(texture_);
    array_.reset();
  }
  Texture(const Texture&) = delete;
  Texture& operator=(const Texture&) = delete;

  [[nodiscard]] std::uint64_t handle() const override { return texture_; }

 private:
  Device& device_;
  std::unique_ptr<cudaArray, decltype(&cudaFreeArray)> array_{nullptr, cudaFreeArray};
  cudaTextureObject_t texture_ = 0;
};

class CudaRuntime final : public device::Runtime {
 public:
  explicit CudaRuntime(Device& device) : device_(device) {}

  [[nodiscard]] Features features() const override { return {.shuffles = true}; }

  std::unique_ptr<device::Program> create(const device::Source& source) override {
    return std::make_unique<CudaProgram>(device_, source);
  }

  std::shared_ptr<std::byte> pinned(std::size_t bytes) override {
    const Current current(device_);
    void* memory = nullptr;
    check(cudaMallocHost(&memory, bytes), "pin memory");
    return {static_cast<std::byte*>(memory), [&device = device_](std::byte* pinned) {
              const Current freeing(device);
              device.abandon();
              cudaFreeHost(pinned);
            }};
  }

  std::unique_ptr<device::Image> image(const float* texels, int width, int height) override {
    return std::make_unique<Texture>(device_, texels, width, height);
  }

 private:
  Device& device_;
};

class Module final : public device::RuntimeModule {
 public:
  std::unique_ptr<device::Runtime> make_runtime(Device& device) override {
    return std::make_unique<CudaRuntime>(device);
  }

  std::string compile(const std::string& whole_text, const std::string& architecture) override {
    return NvrtcProgram("the kernels", whole_text).compile(architecture);
  }
};

}  // namespace
}  // namespace yoke::cuda

extern "C" YOKE_API yoke::device::RuntimeModule* yoke_runtime_v1() {
  static yoke::cuda::Module module;
  return &module;
}
