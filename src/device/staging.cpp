#include "device/staging.hpp"

#include <algorithm>
#include <cstring>

#include "core/parallel.hpp"
#include "core/streaming_copy.hpp"

namespace yoke::device {
namespace {

/// A thread that is late takes fewer of them.
template <class Body>
void for_each_piece(Index bytes, int threads, Body body) {
  constexpr Index piece = Index{1} << 17;
  for_each_task(ceil_div(bytes, piece), threads,
                [&](Index k, int) { body(k * piece, std::min(piece, bytes - k * piece)); });
}

}  // namespace

Staging& Queue::staging(Index bytes) {
  if (const Index slot_bytes = Staging::slot_bytes_for(bytes);
      !staging_ || staging_->slot_bytes() < slot_bytes) {
    for (const EventPtr idle = record(); !idle->wait_for(std::chrono::milliseconds(100));) continue;
    staging_.reset();
    staging_ = std::make_shared<Staging>(*this, pinned(Staging::slots * slot_bytes), slot_bytes);
  }
  return *staging_;
}

std::shared_ptr<std::byte> Queue::pinned(Index bytes) {
  const std::shared_ptr<std::byte[]> memory(new std::byte[bytes]);
  return {memory, memory.get()};
}

Index Staging::capacity(std::span<const Column> columns) const {
  Index item_bytes = 0;
  for (const Column& column : columns) item_bytes += column.item_bytes;
  return round_down(slot_bytes_ / item_bytes, 256);
}

std::vector<std::byte*> Staging::slot(Index k, std::span<const Column> columns) const {
  std::vector<std::byte*> parts;
  std::byte* next = memory_.get() + k % slots * slot_bytes_;
  for (const Column& column : columns)
    parts.push_back(std::exchange(next, next + capacity(columns) * column.item_bytes));
  return parts;
}

void Staging::await(Index k) const {
  const EventPtr& copied = copied_.at(k % slots);
  while (copied && !copied->wait_for(std::chrono::milliseconds(100))) continue;
}

void Staging::send(std::span<const Column> columns,
                   const std::function<std::optional<Index>(Slot, Index capacity)>& fill) {
  for (Index sent = 0;; ++next_) {
    await(next_);
    const std::vector<std::byte*> parts = slot(next_, columns);
    const std::optional<Index> count = fill(parts, capacity(columns));
    if (!count) return;
    for (std::size_t k = 0; k < columns.size(); ++k) {
      const auto [items, item_bytes] = columns[k];
      queue_.copy(Copy::array(parts[k], items + sent * item_bytes, *count * item_bytes));
    }
    copied_.at(next_ % slots) = queue_.record();
    sent += *count;
  }
}

void Staging::receive(std::span<const Column> columns, Index count,
                      const std::function<void(Slot, Range items)>& drain) {
  const Index size = capacity(columns);
  const Index pieces = ceil_div(count, size);
  const auto items_of = [&](Index piece) {
    return Range{piece * size, std::min((piece + 1) * size, count)};
  };
  for (Index piece = 0, asked = 0; piece < pieces; ++piece) {
    for (; asked < std::min(piece + slots, pieces); ++asked) {
      const std::vector<std::byte*> parts = slot(asked, columns);
      const Range own = items_of(asked);
      for (std::size_t k = 0; k < columns.size(); ++k) {
        const auto [items, item_bytes] = columns[k];
        queue_.copy(Copy::array(items + own.begin * item_bytes, parts[k], own.size() * item_bytes));
      }
      copied_.at(asked % slots) = queue_.record();
    }
    await(piece);
    drain(slot(piece, columns), items_of(piece));
  }
}

void Staging::upload(const Copy& copy, int threads) {
  std::span rest(static_cast<const std::byte*>(copy.from), copy.line_bytes);
  send(std::array{Column{static_cast<std::byte*>(copy.to), 1}},
       [&](Slot slot, Index capacity) -> std::optional<Index> {
         if (rest.empty()) return std::nullopt;
         const Index bytes = std::min<Index>(capacity, std::ssize(rest));
         for_each_piece(bytes, threads, [&](Index first, Index size) {
           std::memcpy(slot[0] + first, rest.data() + first, size);
         });
         rest = rest.subspan(bytes);
         return bytes;
       });
}

/// A short result may well be read again while it is in the cache.
void Staging::download(const Copy& copy, int threads) {
  const auto total = static_cast<Index>(copy.line_bytes);
  const Column column{static_cast<std::byte*>(const_cast<void*>(copy.from)), 1};
  receive({&column, 1}, total, [&](Slot slot, Range bytes) {
    std::byte* const to = static_cast<std::byte*>(copy.to) + bytes.begin;
    for_each_piece(bytes.size(), threads, [&](Index first, Index size) {
      if (total > slots * slot_bytes_) return streaming_copy(slot[0] + first, to + first, size);
      std::memcpy(to + first, slot[0] + first, size);
    });
  });
}

}  // namespace yoke::device
