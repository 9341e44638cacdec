#pragma once

#include <algorithm>
#include <memory>
#include <new>

#include "core/pages.hpp"

namespace yoke::fft::cpu {

/// Constants that copies of a program share. They start as zeros, on a cache line's boundary. A
/// kernel may read one item beyond them.
template <class T>
class Table {
 public:
  Table() = default;
  explicit Table(Index count) {
    static constexpr std::align_val_t alignment{64};
    const Index bytes = (count + 1) * Index{sizeof(T)};
    items_.reset(static_cast<T*>(operator new(bytes, alignment)),
                 [](T* items) { operator delete(items, alignment); });
    advise_huge_pages(data(), bytes);
    std::uninitialized_value_construct_n(data(), count + 1);
  }

  [[nodiscard]] T* data() const { return items_.get(); }
  [[nodiscard]] std::shared_ptr<const void> owner() const { return items_; }
  T& operator[](Index k) const { return data()[k]; }

 private:
  std::shared_ptr<T> items_;
};

}  // namespace yoke::fft::cpu
