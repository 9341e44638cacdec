#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <vector>

#include "sparse/matrix/pattern.hpp"

namespace yoke::ordering {

/// A priority queue for Dijkstra's search, in which no new key is below the last that was taken
/// (Ahuja, Mehlhorn, Orlin and Tarjan). An item's bucket is the highest bit in which those differ.
class RadixHeap {
 public:
  struct Item {
    Index key;
    Vertex vertex;
  };

  [[nodiscard]] bool empty() const { return filled_ == 0; }

  /// The key is greater than the last that was taken, or than 0.
  void push(Item item) {
    const int bucket = 63 - std::countl_zero(static_cast<std::uint64_t>(item.key ^ last_));
    buckets_[bucket].push_back(item);
    filled_ |= std::uint64_t{1} << bucket;
  }

  /// Removes all items with the least key, and calls `visit(item)` for each, oldest first.
  template <class Visit>
  void take_least(Visit visit) {
    std::vector<Item>& items = buckets_[std::countr_zero(filled_)];
    filled_ &= filled_ - 1;
    last_ = items.front().key;
    for (const Item& item : items) last_ = std::min(last_, item.key);
    for (const Item& item : items) item.key == last_ ? visit(item) : push(item);
    items.clear();
  }

  void clear() {
    for (; filled_ != 0; filled_ &= filled_ - 1) buckets_[std::countr_zero(filled_)].clear();
    last_ = 0;
  }

 private:
  std::array<std::vector<Item>, 64> buckets_;
  std::uint64_t filled_ = 0;  ///< a bit for each bucket
  Index last_ = 0;
};

}  // namespace yoke::ordering
