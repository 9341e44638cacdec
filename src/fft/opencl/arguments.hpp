#pragma once

// Arrays and tables in the form in which kernels take them.

#include <cstdint>
#include <vector>

#include "device/buffer.hpp"

namespace yoke::fft::opencl {

/// OpenCL has no pointers into the middle of an allocation, where a job's arrays are.
struct Address {
  /// `array` is a part of the device's workspace, or else an allocation of its own.
  Address(device::Device& device, const void* array) : allocation(array) {
    const std::byte* const workspace = device.workspace(0);
    const std::uintptr_t distance =
        reinterpret_cast<std::uintptr_t>(array) - reinterpret_cast<std::uintptr_t>(workspace);
    if (distance >= device.workspace_bytes()) return;
    allocation = workspace;
    offset = static_cast<Index>(distance);
  }

  const void* allocation;
  Index offset = 0;  ///< in bytes
};

/// For the work that follows on the high queue, which is every transform's.
template <class T>
device::Buffer<T> uploaded(device::Device& device, const std::vector<T>& table) {
  device::Buffer<T> copy(device, std::ssize(table));
  device.queue(device::Priority::high)
      .copy(device::Copy::array(table.data(), copy.data(), std::ssize(table)));
  return copy;
}

}  // namespace yoke::fft::opencl
