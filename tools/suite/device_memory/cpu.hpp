#pragma once

#include "core/arithmetic.hpp"

namespace yoke::suite::device_memory {

/// What the writing kernels leave in element k.
constexpr float count_at(Index k) {
  return static_cast<float>(k & 0xffff);
}

/// The range's ends are multiples of 16.
void write_counts(float* values, Range range, bool bypasses_cache);

}  // namespace yoke::suite::device_memory
