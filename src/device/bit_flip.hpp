#pragma once

#include <array>
#include <type_traits>

#include "device/context_state.hpp"

namespace yoke::device {

/// Flips one bit of an item where it lies in the device's memory, as a failing cell would: the top
/// bit of a real's exponent, or the lowest of an integer. Work that writes the item must be done.
template <class T>
void flip_bit(ContextState& context, Device& device, T* item) {
  constexpr bool is_real = std::is_floating_point_v<T>;
  Queue& queue = device.queue(Priority::high);
  std::array<unsigned char, sizeof(T)> little_endian{};
  queue.copy({item, little_endian.data(), sizeof(T)});
  context.finish(device, queue, {"inject a fault", 0});
  little_endian[is_real ? sizeof(T) - 1 : 0] ^= is_real ? 0x40 : 0x01;
  queue.copy({little_endian.data(), item, sizeof(T)});
  context.finish(device, queue, {"inject a fault", 1});
}

}  // namespace yoke::device
