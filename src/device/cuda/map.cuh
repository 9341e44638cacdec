#pragma once

#include "core/arithmetic.hpp"
#include "device/cuda/status.hpp"

namespace yoke::cuda {

constexpr int map_threads = 256;

template <class Body>
__global__ void __launch_bounds__(map_threads)
    map_kernel(Index count, const __grid_constant__ Body body) {
  const Index k = Index{blockIdx.x} * map_threads + threadIdx.x;
  if (k < count) body(k);
}

/// Calls `body(k)` for each k below `count`, which is positive, on a thread of its own.
template <class Body>
void map_items(cudaStream_t stream, Index count, const Body& body) {
  map_kernel<<<ceil_div(count, map_threads), map_threads, 0, stream>>>(count, body);
  check(cudaGetLastError(), "launch a kernel");
}

}  // namespace yoke::cuda
