#pragma once

// The host's side of the kernels that keep a strip of doubles in registers.

#include <memory>

#include "dense/cuda/launch.hpp"
#include "dense/shared_strips.hpp"
#include "device/buffer.hpp"

namespace yoke::lu::cuda {

/// The first of `strip_shapes` that is tall enough for a panel. Throws `DeviceError` if none is.
int shape_for(const device::DeviceInfo& gpu, Index rows);

/// The memory and the numbers of the messages between a strip's blocks.
class StripMessages {
 public:
  explicit StripMessages(device::Device& device);

  /// For the next launch on `queue`.
  MessageBuffers next(device::Queue& queue);

 private:
  Index bytes_;
  device::Buffer<std::byte> memory_;
  std::uint32_t next_message_ = UINT32_MAX;  // so: clear the memory first
};

/// Strips that are all on this device. It must be current for `factor`.
class CooperativeStrips {
 public:
  explicit CooperativeStrips(device::Device& device);

  [[nodiscard]] Index width(Index rows) const { return strip_shapes[shape_for(gpu_, rows)].width; }
  void factor(device::Queue& queue, const Strip& strip);

 private:
  const device::DeviceInfo& gpu_;
  StripMessages messages_;
  Index most_cluster_rows_ = 0;
};

std::unique_ptr<SharedStripKernels> make_shared_strips(device::Device& device);

}  // namespace yoke::lu::cuda
