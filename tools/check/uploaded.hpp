#pragma once

// Copies of arrays to and from the device under test.

#include <ranges>

#include "check/context.hpp"
#include "device/buffer.hpp"
#include "yoke/matrix_view.hpp"

namespace yoke::check {

/// Where the public API should look for the device's arrays.
inline Memory memory_of(const CheckContext& check) {
  return check.device.info().is_host() ? Memory::host : Memory::device;
}

template <class Item>
void copy_and_wait(const CheckContext& check, const Item* from, Item* to, Index count) {
  device::Queue& queue = check.device.queue(device::Priority::high);
  queue.copy(device::Copy::array(from, to, count));
  check.context.finish(check.device, queue, {"copy", 0});
}

/// A copy of an array in the device's memory.
template <class Items, class Item = std::ranges::range_value_t<Items>>
struct Uploaded : device::Buffer<Item> {
  Uploaded(const CheckContext& check, const Items& items)
      : device::Buffer<Item>(check.device, std::ssize(items)) {
    copy_and_wait(check, items.data(), this->data(), std::ssize(items));
  }
};

template <class Item, class Items>
void download(const CheckContext& check, const device::Buffer<Item>& from, Items& to) {
  copy_and_wait(check, from.data(), to.data(), std::ssize(to));
}

}  // namespace yoke::check
