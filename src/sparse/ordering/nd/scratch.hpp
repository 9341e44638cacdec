#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "core/array.hpp"

namespace yoke::ordering::nd {

/// The memory of one dissection. It allocates and frees thousands of arrays of all sizes, and
/// malloc would hand the large ones back to the system, to be paged in anew each time.
///
/// Blocks are powers of two. A free one is halved when a smaller one is wanted, and none are ever
/// merged: the subgraphs only shrink. Each thread keeps the small blocks that it frees.
class Pool {
 public:
  /// An intrusive free list for each power of two.
  using FreeLists = std::array<void*, 64>;

  /// While it lives, the calling thread's `Scratch` arrays allocate from this pool.
  class Lease {
   public:
    explicit Lease(Pool& pool);
    ~Lease();
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;

   private:
    friend class Pool;
    Pool& pool_;
    Lease* outer_;
    FreeLists free_{};
  };

  static void* take(std::size_t bytes);
  static void give(void* block, std::size_t bytes) noexcept;

 private:
  void* take_shared(int order);

  std::mutex mutex_;
  FreeLists free_{};
  std::vector<Array<std::byte>> slabs_;
};

template <class T>
struct PoolAllocator {
  using value_type = T;

  PoolAllocator() = default;
  template <class Other>
  explicit PoolAllocator(const PoolAllocator<Other>& /*other*/) {}

  T* allocate(std::size_t count) { return static_cast<T*>(Pool::take(count * sizeof(T))); }
  void deallocate(T* items, std::size_t count) { Pool::give(items, count * sizeof(T)); }

  /// Default-initializes, so that trivial items are not zeroed.
  void construct(T* item) { ::new (item) T; }
  template <class Value>
  void construct(T* item, Value&& value) {
    std::construct_at(item, std::forward<Value>(value));
  }

  bool operator==(const PoolAllocator&) const = default;
};

/// A vector in the pool. It must be made and destroyed by threads that hold a lease on it.
template <class T>
using Scratch = std::vector<T, PoolAllocator<T>>;

}  // namespace yoke::ordering::nd
