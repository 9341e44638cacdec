#pragma once

// The launch shape of the kernels that have a thread for each item.

#include "core/arithmetic.hpp"

namespace yoke::sparse::cuda {

inline constexpr int threads = 256;

__device__ inline Index thread_index() {
  return Index{blockIdx.x} * threads + threadIdx.x;
}

inline unsigned blocks_for(Index count) {
  return static_cast<unsigned>(ceil_div(count, threads));
}

}  // namespace yoke::sparse::cuda
