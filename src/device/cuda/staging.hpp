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

/// A ring of pinned memory on the way to a GPU, or back. The driver passes pageable memory through
/// a buffer of its own on one thread, at a fifth of the link's speed. Here several threads fill one
/// slot while the others are sent. The ring is small because pinning is slower still.
class Staging {
 public:
  /// The device is current.
  Staging() {
    void* memory = nullptr;
    check(cudaMallocHost(&memory, slots * slot_bytes), "pin memory for copies");
    memory_.reset(memory);
  }

  /// `copy` is one line. Its source has been read when this returns.
  void send(device::Queue& queue, const device::Copy& copy, int threads) {
    const auto* const from = static_cast<const std::byte*>(copy.from);
    const auto total = static_cast<Index>(copy.line_bytes);
    for (Index first = 0; first < total; first += slot_bytes, next_ = (next_ + 1) % slots) {
      const Index bytes = std::min(slot_bytes, total - first);
      copy_on_host(from + first, ready_slot(next_), bytes, threads);
      queue.copy(device::Copy::array(slot(next_), static_cast<std::byte*>(copy.to) + first, bytes));
      copied_[next_] = queue.record();
    }
  }

  /// `copy` is one line. Its target has been written when this returns.
  void receive(device::Queue& queue, const device::Copy& copy, int threads) {
    const auto total = static_cast<Index>(copy.line_bytes);
    const Index pieces = ceil_div(total, slot_bytes);
    const auto bytes = [&](Index piece) {
      return std::min(slot_bytes, total - piece * slot_bytes);
    };
    for (Index piece = 0, asked = 0; piece < pieces; ++piece) {
      for (; asked < std::min(piece + slots, pieces); ++asked) {
        const auto* const from = static_cast<const std::byte*>(copy.from) + asked * slot_bytes;
        queue.copy(device::Copy::array(from, slot(asked % slots), bytes(asked)));
        copied_[asked % slots] = queue.record();
      }
      copy_on_host(ready_slot(piece % slots), static_cast<std::byte*>(copy.to) + piece * slot_bytes,
                   bytes(piece), threads);
    }
  }

 private:
  static constexpr Index slots = 4;
  static constexpr Index slot_bytes = Index{4} << 20;

  static void copy_on_host(const std::byte* from, std::byte* to, Index bytes, int threads) {
    for_each_range(bytes, threads, [&](Range range) {
      std::memcpy(to + range.begin, from + range.begin, range.size());
    });
  }

  [[nodiscard]] std::byte* slot(Index k) const {
    return static_cast<std::byte*>(memory_.get()) + k * slot_bytes;
  }

  /// Waits until the GPU has done with it.
  [[nodiscard]] std::byte* ready_slot(Index k) const {
    while (copied_[k] && !copied_[k]->wait_for(std::chrono::milliseconds(100))) continue;
    return slot(k);
  }

  std::unique_ptr<void, decltype(&cudaFreeHost)> memory_{nullptr, cudaFreeHost};
  std::array<device::EventPtr, slots> copied_;
  Index next_ = 0;
};

}  // namespace yoke::cuda
