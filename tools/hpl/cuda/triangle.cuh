#pragma once

#include "core/arithmetic.hpp"

namespace yoke::hpl::cuda {

/// A lower triangle in shared memory, with which each thread solves a system of its own in
/// registers. The identity pads a smaller one.
template <int Order>
struct SharedTriangle {
  alignas(16) float columns[Order][Order];  ///< below the diagonal
  float reciprocals[Order];                 ///< of the diagonal

  /// x = inverse(this) x, for `count` entries that are `step` apart.
  __device__ void solve(float* x, Index step, int count) const {
    float held[Order];
    const float* entry = x;
#pragma unroll
    for (int k = 0; k < Order; ++k, entry += step) held[k] = k < count ? *entry : 0;
#pragma unroll
    for (int k = 0; k < Order; ++k, x += step) {
      held[k] *= reciprocals[k];
#pragma unroll
      for (int i = k + 1; i < Order; ++i) held[i] -= columns[k][i] * held[k];
      if (k < count) *x = held[k];
    }
  }
};

}  // namespace yoke::hpl::cuda
