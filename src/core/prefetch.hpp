#pragma once

#include "core/arithmetic.hpp"

namespace yoke {

/// Asks for a line of memory to come to the second-level cache. Any address will do.
[[gnu::always_inline]] inline void prefetch_line(const void* address) {
  __builtin_prefetch(address, 0, 2);
  asm volatile("");  // GCC deletes a loop, or a call, that does nothing but prefetch.
}

template <class T>
[[gnu::always_inline]] inline void prefetch_entries(const T* entries, Index count) {
  for (Index i = 0; i < count; i += 64 / Index{sizeof(T)}) prefetch_line(entries + i);
}

}  // namespace yoke
