#pragma once

// Arithmetic that reads the same for float, double and complex numbers.

#include <cstring>
#include <type_traits>

#include "device/cuda/warp.cuh"
#include "sparse/numeric/gpu/tasks.hpp"

namespace yoke::sparse::cuda {

using yoke::cuda::lane;
using yoke::cuda::warp;
using yoke::cuda::warp_size;
using yoke::cuda::whole_warp;

/// Laid out as `std::complex<double>`, which kernels cannot use.
struct Pair {
  double re;
  double im;
};

__device__ inline Pair operator+(Pair a, Pair b) {
  return {a.re + b.re, a.im + b.im};
}
__device__ inline Pair operator-(Pair a, Pair b) {
  return {a.re - b.re, a.im - b.im};
}
__device__ inline Pair operator*(Pair a, Pair b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}
__device__ inline Pair operator*(Pair a, double b) {
  return {a.re * b, a.im * b};
}

/// The type that kernels use for the host's T, and the type of its parts.
template <class T>
using OnDevice = std::conditional_t<is_complex_v<T>, Pair, T>;
template <class S>
using Part = std::conditional_t<std::is_same_v<S, Pair>, double, S>;

template <class S>
__device__ S conj(S a) {
  return a;
}
__device__ inline Pair conj(Pair a) {
  return {a.re, -a.im};
}

template <class S>
__device__ S real(S a) {
  return a;
}
__device__ inline double real(Pair a) {
  return a.re;
}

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
