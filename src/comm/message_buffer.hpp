#pragma once

#include <memory>
#include <span>

#include "comm/group.hpp"
#include "device/buffer.hpp"
#include "device/context_state.hpp"

namespace yoke::comm {

/// Host memory that the device's kernels can reach too. Throws `ResourceError`.
std::shared_ptr<std::byte> pinned_memory_for(ContextState& context, device::Device& device,
                                             Index bytes);

/// Pinned if the device can pin it.
std::shared_ptr<std::byte> host_memory_for(ContextState& context, device::Device& device,
                                           Index bytes);

/// An array on a device that messages leave from and arrive in. MPI sees only the host's memory, so
/// on a GPU the array may have a copy there.
template <class T>
class MessageBuffer {
 public:
  MessageBuffer(ContextState& context, device::Device& device, Index count,
                bool wants_host_copy = true)
      : on_device_(device, count) {
    if (wants_host_copy && !device.info().is_host()) {
      host_copy_ = host_memory_for(context, device, count * Index{sizeof(T)});
    }
  }

  [[nodiscard]] T* on_device() const { return on_device_.data(); }

  [[nodiscard]] std::span<T> on_device(Range part) const {
    return {on_device() + part.begin, on_device() + part.end};
  }

  /// The host may touch it once the queue has come past `fetch`, and any earlier `deliver`.
  [[nodiscard]] std::span<T> on_host(Range part) const {
    T* const all = host_copy_ ? reinterpret_cast<T*>(host_copy_.get()) : on_device();
    return {all + part.begin, all + part.end};
  }

  /// Where a group's messages leave from and arrive.
  [[nodiscard]] std::span<T> for_messages(const Group& group, Range part) const {
    return group.carries_device_memory() ? on_device(part) : on_host(part);
  }

  /// Queues the copy of a part to the host.
  void fetch(device::Queue& queue, Range part) const {
    if (!host_copy_ || part.empty()) return;
    queue.copy(device::Copy::array(on_device() + part.begin, on_host(part).data(), part.size()));
  }

  /// Queues the copy of a part to the device.
  void deliver(device::Queue& queue, Range part) const {
    if (!host_copy_ || part.empty()) return;
    queue.copy(device::Copy::array(on_host(part).data(), on_device() + part.begin, part.size()));
  }

 private:
  std::shared_ptr<std::byte> host_copy_;  // freed last, after the buffer has waited for the queues
  device::Buffer<T> on_device_;
};

}  // namespace yoke::comm
