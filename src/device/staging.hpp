#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "device/device.hpp"

namespace yoke::device {

/// A ring of pinned memory on the way to a GPU, or back. The driver passes pageable memory through
/// a buffer of its own on one thread, at a fifth of the link's speed. Here several threads fill one
/// slot while the others are sent. The ring is small because pinning is slower still.
class Staging {
 public:
  static constexpr Index slots = 4;

  /// One of some arrays on the device that have equally many items.
  struct Column {
    std::byte* items;
    Index item_bytes;
  };
  /// Room in a slot for each of them.
  using Slot = std::span<std::byte* const>;

  /// Each copy costs the link and the threads some microseconds, so long transfers get long slots.
  static Index slot_bytes_for(Index bytes) { return (bytes < Index{1} << 27 ? 4 : 16) << 20; }

  Staging(Queue& queue, std::shared_ptr<std::byte> memory, Index slot_bytes)
      : queue_(queue), memory_(std::move(memory)), slot_bytes_(slot_bytes) {}

  [[nodiscard]] Index slot_bytes() const { return slot_bytes_; }

  /// Appends to the columns what `fill(slot, capacity)` writes, until it returns no count.
  void send(std::span<const Column> columns,
            const std::function<std::optional<Index>(Slot, Index capacity)>& fill);

  /// Calls `drain(slot, items)` for the first `count` items of the columns, in order.
  void receive(std::span<const Column> columns, Index count,
               const std::function<void(Slot, Range items)>& drain);

  /// `copy` is one line. Its memory on the host has been read or written when these return.
  void upload(const Copy& copy, int threads);
  void download(const Copy& copy, int threads);

 private:
  [[nodiscard]] Index capacity(std::span<const Column> columns) const;
  [[nodiscard]] std::vector<std::byte*> slot(Index k, std::span<const Column> columns) const;
  void await(Index k) const;

  Queue& queue_;
  std::shared_ptr<std::byte> memory_;
  Index slot_bytes_;
  std::array<EventPtr, slots> copied_;
  Index next_ = 0;
};

}  // namespace yoke::device
