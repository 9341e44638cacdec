#pragma once

#include "core/arithmetic.hpp"

namespace yoke::suite::stream {

/// result = factor a + b, or factor a where b is null, on the calling thread. The arrays are
/// aligned to 64 bytes, and the count is a multiple of 16.
template <class T>
void combine(T* result, T factor, const T* a, const T* b, Index count, bool bypasses_cache);

}  // namespace yoke::suite::stream
