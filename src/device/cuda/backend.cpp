// The module `cuda`: which GPUs there are, or why there are none.

#include "device/backend.hpp"

#include <cuda_runtime_api.h>
#include <fmt/format.h>

#include <cstdlib>

#include "device/cuda/architectures.hpp"
#include "device/cuda/device.hpp"
#include "device/cuda/status.hpp"

namespace yoke::cuda {
namespace {

std::string version_text(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

std::string explain_no_devices(cudaError_t status, int driver_version) {
  // With no driver at all CUDA claims that the driver is too old; version 0 tells the two apart.
  if (driver_version == 0) {
    return "the NVIDIA driver is missing. Install it or, in a container, pass --gpus all";
  }
  if (status == cudaErrorInsufficientDriver) {
    return fmt::format(
        "the driver supports CUDA {}, and yoke was built with {}. Update the driver, or build with "
        "an older toolkit",
        version_text(driver_version), version_text(CUDART_VERSION));
  }
  if (const char* visible = std::getenv("CUDA_VISIBLE_DEVICES")) {
    return fmt::format(
        "CUDA_VISIBLE_DEVICES is '{}', and CUDA says: {}. Unset it, or name a GPU that is there",
        visible, cudaGetErrorString(status));
  }
  return fmt::format(
      "CUDA says: {}. See whether nvidia-smi lists a GPU; after a driver update, reboot",
      cudaGetErrorString(status));
}

int attribute(cudaDeviceAttr which, int index) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, index), "read a GPU's properties");
  return value;
}

/// FP32 operations that a multiprocessor finishes in a cycle, without its tensor cores.
double fp32_flops_per_cycle(int capability) {
  return capability <= 80 ? 128 : 256;
}

/// Likewise in FP64, with them.
double flops_per_cycle(int capability, int index) {
  for (const int with_two_fp64_lanes : {86, 89, 103, 120}) {
    if (capability == with_two_fp64_lanes) return 4;
  }
  const int fp32_per_fp64 = attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio, index);
  const int tensor_core_gain = capability == 80 || capability == 90 ? 2 : 1;
  return fp32_flops_per_cycle(capability) / fp32_per_fp64 * tensor_core_gain;
}

std::string why_unusable(int capability, int index) {
  if (capability < 70) return "it is older than sm_70 (Volta), the oldest that yoke supports";
  constexpr int toolkits_oldest = CUDART_VERSION >= 13000 ? 75 : 70;
  if (capability < toolkits_oldest) {
    return fmt::format("CUDA {} has dropped sm_{}. Build yoke with CUDA 12",
                       version_text(CUDART_VERSION), capability);
  }
  if (!has_code_for(capability, YOKE_CUDA_ARCHITECTURES, toolkits_oldest)) {
    return fmt::format(
        "this yoke has code for {0}, and none for sm_{1}. Build it with CUDAARCHS={1}",
        YOKE_CUDA_ARCHITECTURES, capability);
  }
  if (attribute(cudaDevAttrComputeMode, index) == cudaComputeModeProhibited) {
    return "its compute mode is 'prohibited'. An administrator can change that";
  }
  if (attribute(cudaDevAttrCooperativeLaunch, index) == 0) {
    return "its driver mode does not allow cooperative launches";
  }
  return "";
}

/// As nvidia-smi writes it.
std::string uuid_text(const cudaUUID_t& uuid) {
  std::string text = "GPU";
  for (int k = 0; const char byte : uuid.bytes) {
    if (k == 0 || k == 4 || k == 6 || k == 8 || k == 10) text += '-';
    text += fmt::format("{:02x}", static_cast<unsigned char>(byte));
    ++k;
  }
  return text;
}

device::DeviceInfo describe(int index) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, index), "read a GPU's properties");
  const int capability = properties.major * 10 + properties.minor;
  const double hertz = 1e3 * attribute(cudaDevAttrClockRate, index);
  const double memory_transfers_per_second = 2e3 * attribute(cudaDevAttrMemoryClockRate, index);
  return {
      .backend = "cuda",
      .index = index,
      .name = properties.name,
      .architecture = fmt::format("sm_{}", capability),
      .units = properties.multiProcessorCount,
      .memory_bytes = static_cast<double>(properties.totalGlobalMem),
      .cache_bytes = static_cast<double>(properties.l2CacheSize),
      .peak_flops = properties.multiProcessorCount * hertz * flops_per_cycle(capability, index),
      .peak_fp32_flops = properties.multiProcessorCount * hertz * fp32_flops_per_cycle(capability),
      .peak_bytes_per_second = memory_transfers_per_second * properties.memoryBusWidth / 8,
      .problem = why_unusable(capability, index),
      .uuid = uuid_text(properties.uuid),
      .pci_address = fmt::format("{:04x}:{:02x}:{:02x}.0", properties.pciDomainID,
                                 properties.pciBusID, properties.pciDeviceID)};
}

class CudaRuntime final : public device::Backend {
 public:
  device::Inventory inventory() override {
    int driver_version = 0;
    int count = 0;
    cudaDriverGetVersion(&driver_version);
    if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
      cudaGetLastError();
      return {.problem = explain_no_devices(status, driver_version)};
    }
    device::Inventory found{.version =
                                fmt::format("runtime {}, driver {}", version_text(CUDART_VERSION),
                                            version_text(driver_version))};
    for (int index = 0; index < count; ++index) found.devices.push_back(describe(index));
    return found;
  }

  std::unique_ptr<device::Device> open(int index) override { return open_device(describe(index)); }

  std::optional<int> device_holding(const void* pointer) override {
    cudaPointerAttributes found{};
    check(cudaPointerGetAttributes(&found, pointer), "tell where an array is");
    const bool on_device =
        found.type == cudaMemoryTypeDevice || found.type == cudaMemoryTypeManaged;
    return on_device ? std::optional(found.device) : std::nullopt;
  }
};

}  // namespace
}  // namespace yoke::cuda

extern "C" YOKE_API yoke::device::Backend* yoke_backend_v5() {
  static yoke::cuda::CudaRuntime runtime;
  return &runtime;
}
