#pragma once

// The scalar types of the kernels.

#include <cstring>
#include <type_traits>

#include "device/cuda/warp.cuh"
#include "sparse/numeric/gpu/tasks.hpp"

namespace yoke::sparse::cuda {

using scalar::conj;
using scalar::Pair;
using scalar::Part;
using scalar::real;
using yoke::cuda::lane;
using yoke::cuda::warp;
using yoke::cuda::warp_size;
using yoke::cuda::whole_warp;

/// The type that kernels use for the host's T.
template <class T>
using OnDevice = std::conditional_t<is_complex_v<T>, Pair, T>;

template <class S>
__device__ S from_lane(S a, int source) {
  return __shfl_sync(whole_warp, a, source);
}
__device__ inline Pair from_lane(Pair a, int source) {
  return {from_lane(a.re, source), from_lane(a.im, source)};
}

template <class S>
using DeviceArrays = gpu::Arrays<S, Part<S>>;

/// The same pointers, with the kernels' types.
template <class To, class From>
To retyped(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to{};
  std::memcpy(static_cast<void*>(&to), &from, sizeof(To));
  return to;
}

}  // namespace yoke::sparse::cuda
