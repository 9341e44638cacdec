#pragma once

// A thread's loads of several items. The type of an array is looked at once for all of them.

#include "device/cuda/warp.cuh"
#include "sparse/transpose/cuda/tables.hpp"

namespace yoke::transpose::cuda {

using yoke::cuda::lane;
using yoke::cuda::warp;
using yoke::cuda::warp_size;
using yoke::cuda::whole_warp;

/// Calls `body(items, stride)` with a typed pointer to the field, and a constant.
template <class Body>
__device__ __forceinline__ void with_items(Field field, Body body) {
  constexpr std::integral_constant<int, 1> dense;
  switch (field.bytes) {
    case 1:
      return body(static_cast<std::uint8_t*>(field.data), dense);
    case 2:
      return body(static_cast<std::uint16_t*>(field.data), dense);
    case 4:
      return body(static_cast<std::uint32_t*>(field.data), dense);
    case 8:
      return body(static_cast<std::uint64_t*>(field.data), dense);
    default:
      return body(static_cast<std::uint64_t*>(field.data), std::integral_constant<int, 2>());
  }
}

/// The digits of the entries `first`, `first` + 32 and so on, of which `left` exist. Only the bits
/// of the key that are in the digit are kept in registers.
template <int Count>
__device__ __forceinline__ void load_digits(const Pass& pass, Index first, int left,
                                            unsigned (&digits)[Count]) {
#pragma unroll
  for (int i = 0; i < Count; ++i) digits[i] = 0;
  for (int f = pass.key.first; f < pass.key.end; ++f) {
    const Field field = pass.fields[f];
    const int down = max(pass.shift - field.shift, 0);
    const int up = max(field.shift - pass.shift, 0);
    with_items(field, [&](const auto* array, auto stride) {
      array += first * stride;
      std::decay_t<decltype(*array)> loaded[Count];
#pragma unroll
      for (int i = 0; i < Count; ++i) {
        loaded[i] = i * warp_size < left ? __ldg(array + i * warp_size * stride) : 0;
      }
#pragma unroll
      for (int i = 0; i < Count; ++i) digits[i] |= static_cast<unsigned>(loaded[i] >> down) << up;
    });
  }
#pragma unroll
  for (int i = 0; i < Count; ++i) digits[i] &= (1U << pass.bits) - 1;
}

/// The sum of `value` over the block's earlier threads. `sums` has room for one of each warp.
template <class T>
__device__ __forceinline__ T sum_before(T value, T* sums) {
  T sum = value;
#pragma unroll
  for (int distance = 1; distance < warp_size; distance *= 2) {
    const T earlier = __shfl_up_sync(whole_warp, sum, distance);
    if (lane() >= distance) sum += earlier;
  }
  if (lane() == warp_size - 1) sums[warp()] = sum;
  __syncthreads();
  T before = lane() < warp() ? sums[lane()] : 0;
#pragma unroll
  for (int distance = 1; distance < warp_size; distance *= 2) {
    before += __shfl_xor_sync(whole_warp, before, distance);
  }
  return before + sum - value;
}

}  // namespace yoke::transpose::cuda
