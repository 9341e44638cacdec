#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include "core/pages.hpp"

namespace yoke {

/// Asks for huge pages, and leaves items that are given no value as they are.
template <class T>
struct UntouchedAllocator {
  static_assert(std::is_trivially_copyable_v<T>);
  using value_type = T;

  UntouchedAllocator() = default;
  template <class Other>
  explicit UntouchedAllocator(const UntouchedAllocator<Other>& /*other*/) {}

  T* allocate(std::size_t count) {
    T* const items = std::allocator<T>().allocate(count);
    advise_huge_pages(items, static_cast<Index>(count * sizeof(T)));
    return items;
  }
  void deallocate(T* items, std::size_t count) { std::allocator<T>().deallocate(items, count); }

  void construct(T* /*item*/) {}
  template <class Value>
  void construct(T* item, Value&& value) {
    std::construct_at(item, std::forward<Value>(value));
  }

  bool operator==(const UntouchedAllocator&) const = default;
};

/// A vector whose new items are uninitialized unless they are given a value: `Array<int>(n)` writes
/// nothing, so the threads that fill it are the first to touch its pages.
template <class T>
using Array = std::vector<T, UntouchedAllocator<T>>;

}  // namespace yoke
