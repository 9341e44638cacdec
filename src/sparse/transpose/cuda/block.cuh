#pragma once

// Loads, sums and searches that the threads of a block or a warp do together.

#include <cstdint>

#include "core/arithmetic.hpp"
#include "device/cuda/warp.cuh"

namespace yoke::transpose::cuda {

using yoke::cuda::lane;
using yoke::cuda::warp;
using yoke::cuda::warp_size;
using yoke::cuda::whole_warp;

__device__ inline Index thread_in_grid() {
  return Index{blockIdx.x} * blockDim.x + threadIdx.x;
}

__device__ inline Index grid_threads() {
  return Index{gridDim.x} * blockDim.x;
}

/// The value, in a register. Otherwise the compiler may keep the parts that it was made of, or work
/// it out anew for each use.
__device__ __forceinline__ unsigned computed(unsigned value) {
  asm("" : "+r"(value));
  return value;
}

template <class T>
__device__ __forceinline__ T* computed(T* pointer) {
  asm("" : "+l"(pointer));
  return pointer;
}

/// Loads the items `first`, `first` + 32 and so on, of which `left` exist, and 0 for the others.
template <int Stride = 1, class Stored, class Item, int Count>
__device__ __forceinline__ void load_items(const Stored* first, int left, Item (&items)[Count]) {
  first = computed(first);
  if (left > (Count - 1) * warp_size) {
#pragma unroll
    for (int i = 0; i < Count; ++i) items[i] = __ldg(first + i * warp_size * Stride);
  } else {
#pragma unroll
    for (int i = 0; i < Count; ++i)
      items[i] = i * warp_size < left ? __ldg(first + i * warp_size * Stride) : 0;
  }
}

/// The sum of `value` over this lane and the earlier ones.
template <class T>
__device__ __forceinline__ T sum_in_warp(T value) {
#pragma unroll
  for (int distance = 1; distance < warp_size; distance *= 2) {
    const T earlier = __shfl_up_sync(whole_warp, value, distance);
    if (lane() >= distance) value += earlier;
  }
  return value;
}

template <class T>
struct BlockSum {
  T before;  ///< over the earlier threads
  T total;
};

/// A barrier must come before the next call.
template <class T>
__device__ __forceinline__ BlockSum<T> sum_in_block(T value) {
  __shared__ T sums[warp_size];
  const T own = sum_in_warp(value);
  if (lane() == warp_size - 1) sums[warp()] = own;
  __syncthreads();
  const T warps = sum_in_warp(lane() * warp_size < blockDim.x ? sums[lane()] : 0);
  return {__shfl_sync(whole_warp, warps, warp()) - __shfl_sync(whole_warp, own, warp_size - 1) +
              own - value,
          __shfl_sync(whole_warp, warps, warp_size - 1)};
}

constexpr int scan_threads = 1024;

constexpr Index scan_blocks(Index count) {
  return count < 128 * scan_threads ? ceil_div(count, scan_threads) : 128;
}

/// A grid calls `write(k, sum, item)` for each k below `count`, with the item `read(k)` and the sum
/// of the earlier ones. No block waits for another: each adds up the items before its own. So the
/// last one reads them all, and returns their sum.
template <class Read, class Write>
__device__ std::uint64_t scan_in_grid(Index count, Read read, Write write) {
  const Range own = even_part(count, gridDim.x, blockIdx.x);
  std::uint64_t earlier = 0;
#pragma unroll 8
  for (Index k = threadIdx.x; k < own.begin; k += scan_threads) earlier += read(k);
  if (blockIdx.x > 0) earlier = sum_in_block(earlier).total;
  for (Index chunk = own.begin; chunk < own.end; chunk += scan_threads) {
    __syncthreads();
    const Index k = chunk + threadIdx.x;
    const std::uint64_t item = k < own.end ? read(k) : 0;
    const auto [before, total] = sum_in_block(item);
    if (k < own.end) write(k, earlier + before, item);
    earlier += total;
  }
  return earlier;
}

/// The last k of a range that `is_reached(k)`, as its first is. A warp narrows it down 32 times a
/// step.
template <class IsReached>
__device__ Index last_reached(Range range, IsReached is_reached) {
  Index low = range.begin;
  for (Index span = range.size(); span > 1;) {
    span = ceil_div(span, warp_size);
    const Index probe = low + lane() * span;
    low += (__popc(__ballot_sync(whole_warp, probe < range.end && is_reached(probe))) - 1) * span;
  }
  return low;
}

}  // namespace yoke::transpose::cuda
