#pragma once

#include <cuda_runtime_api.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
#include <memory>

#include "core/parallel.hpp"
#include "device/cuda/status.hpp"
#include "device/device.hpp"

namespace yoke::cuda {

/// A ring of pinned memory on the way to a GPU. The driver passes pageable memory through a buffer
/// of its own on one thread, at a fifth of the link's speed. Here several threads fill one slot
/// while the others are sent. The ring is small because pinning is slower still.
class Staging {
 public:
  /// The device is current.
  Staging() {
    void* memory = nullptr;
    check(cudaMallocHost(&memory, slots * slot_bytes), "pin memory for uploads");
    memory_.reset(memory);
  }

  /// `copy` is one line. Its source has been read when this returns.
  void send(device::Queue& queue, const device::Copy& copy, int threads) {
    const auto* const from = static_cast<const std::byte*>(copy.from);
    const auto total = static_cast<Index>(copy.line_bytes);
    for (Index first = 0; first < total; first += slot_bytes, next_ = (next_ + 1) % slots) {
      const Index bytes = std::min(slot_bytes, total - first);
      std::byte* const slot = static_cast<std::byte*>(memory_.get()) + next_ * slot_bytes;
      device::EventPtr& sent = sent_[next_];
      while (sent && !sent->wait_for(std::chrono::milliseconds(100))) continue;
      for_each_range(bytes, threads, [&](Range range) {
        std::memcpy(slot + range.begin, from + first + range.begin, range.size());
      });
      queue.copy(device::Copy::array(slot, static_cast<std::byte*>(copy.to) + first, bytes));
      sent = queue.record();
    }
  }

 private:
  static constexpr Index slots = 4;
  static constexpr Index slot_bytes = Index{4} << 20;

  std::unique_ptr<void, decltype(&cudaFreeHost)> memory_{nullptr, cudaFreeHost};
  std::array<device::EventPtr, slots> sent_;
  Index next_ = 0;
};

}  // namespace yoke::cuda
