#pragma once

#include <cublas_v2.h>

#include <cstddef>
#include <map>
#include <memory>
#include <string>

#include "device/buffer.hpp"
#include "device/precision_overrides.hpp"
#include "yoke/error.hpp"

namespace yoke::cuda {

/// `action` completes "cannot ...".
inline void check(cublasStatus_t status, const char* action) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  const std::string message =
      std::string("cuBLAS cannot ") + action + ": " + cublasGetStatusString(status);
  if (status == CUBLAS_STATUS_ALLOC_FAILED) throw MemoryError(message);
  throw DeviceError(message);
}

inline cudaStream_t stream_of(const device::Queue& queue) {
  return static_cast<cudaStream_t>(queue.native_handle());
}

inline cublasOperation_t operation(bool transpose) {
  return transpose ? CUBLAS_OP_T : CUBLAS_OP_N;
}

inline int narrow(Index dimension) {
  return static_cast<int>(dimension);
}

/// A cuBLAS handle for each of a device's queues. Each has a workspace of its own, so that streams
/// never wait for one, and calls can be recorded in a graph.
class CublasHandles {
 public:
  CublasHandles(device::Device& device, Index workspace_bytes)
      : device_(device), workspaces_(device, device::queue_count * workspace_bytes) {
    const device::Current current(device_);
    std::byte* workspace = workspaces_.data();
    for (const device::Priority priority : device::priorities) {
      const device::Queue& queue = device.queue(priority);
      cublasHandle_t handle = nullptr;
      check(cublasCreate(&handle), "start");
      handles_.try_emplace(&queue, handle, cublasDestroy);
      check(cublasSetStream(handle, stream_of(queue)), "take a stream");
      check(cublasSetWorkspace(handle, workspace, workspace_bytes), "take a workspace");
      if (device::has_precision_override()) {  // only this mode prevails over one
        check(cublasSetMathMode(handle, CUBLAS_PEDANTIC_MATH), "keep to the full precision");
      }
      workspace += workspace_bytes;
    }
  }

  /// Those that the device keeps for dense LU.
  static CublasHandles& for_lu(device::Device& device) {
    constexpr Index workspace_bytes = Index{32} << 20;  // NVIDIA's advice for Hopper
    return device.kernels<CublasHandles>(
        [&] { return std::make_unique<CublasHandles>(device, workspace_bytes); });
  }

  ~CublasHandles() {
    const device::Current current(device_);
    handles_.clear();
  }
  CublasHandles(const CublasHandles&) = delete;
  CublasHandles& operator=(const CublasHandles&) = delete;

  cublasHandle_t operator[](const device::Queue& queue) const { return handles_.at(&queue).get(); }

 private:
  device::Device& device_;
  device::Buffer<std::byte> workspaces_;
  std::map<const device::Queue*, std::unique_ptr<cublasContext, decltype(&cublasDestroy)>> handles_;
};

}  // namespace yoke::cuda
