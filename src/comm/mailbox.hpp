#pragma once

#include <memory>
#include <span>

#include "device/buffer.hpp"
#include "device/context_state.hpp"

namespace yoke::comm {

/// Pinned if the device can pin it.
std::shared_ptr<std::byte> host_memory_for(ContextState& context, device::Device& device,
                                           Index bytes);

/// An array on a device that messages leave from and arrive in. MPI sees only the host's memory, so
/// on a GPU the array has a twin there.
template <class T>
class Mailbox {
 public:
  /// One that is not `used_for_messages` has no twin.
  Mailbox(ContextState& context, device::Device& device, Index count, bool used_for_messages = true)
      : on_device_(device, count) {
    if (used_for_messages && !device.info().is_host()) {
      twin_ = host_memory_for(context, device, count * Index{sizeof(T)});
    }
  }

  [[nodiscard]] T* on_device() const { return on_device_.data(); }

  /// The host may touch it once the queue has come past `fetch`, and any earlier `deliver`.
  [[nodiscard]] std::span<T> on_host(Range part) const {
    T* const all = twin_ ? reinterpret_cast<T*>(twin_.get()) : on_device();
    return {all + part.begin, all + part.end};
  }

  /// Queues the copy of a part to the host.
  void fetch(device::Queue& queue, Range part) const {
    if (!twin_ || part.empty()) return;
    queue.copy(device::Copy::array(on_device() + part.begin, on_host(part).data(), part.size()));
  }

  /// Queues the copy of a part to the device.
  void deliver(device::Queue& queue, Range part) const {
    if (!twin_ || part.empty()) return;
    queue.copy(device::Copy::array(on_host(part).data(), on_device() + part.begin, part.size()));
  }

 private:
  std::shared_ptr<std::byte> twin_;  // it goes last, after the buffer has waited for the queues
  device::Buffer<T> on_device_;
};

}  // namespace yoke::comm
