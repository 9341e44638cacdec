#pragma once

#include <cstddef>

#include "core/arithmetic.hpp"

namespace yoke {

/// A copy whose stores pass the caches by, and so do not first read what they overwrite. `memcpy`
/// does that only when a single call is longer than the cache.
void streaming_copy(const std::byte* from, std::byte* to, Index bytes);

}  // namespace yoke
