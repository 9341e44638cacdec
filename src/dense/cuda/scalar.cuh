#pragma once

// Kernels cannot use `std::complex`, so they see a matrix's entries as a type with its layout.

#include "core/blas_operands.hpp"

namespace yoke::lu::cuda {

template <class R>
struct alignas(2 * sizeof(R)) Pair {
  R re;
  R im;

  __device__ friend Pair operator+(Pair a, Pair b) { return {a.re + b.re, a.im + b.im}; }
  __device__ friend Pair operator-(Pair a, Pair b) { return {a.re - b.re, a.im - b.im}; }
  __device__ friend Pair operator*(Pair a, Pair b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }

  /// Smith's formula, which does not square |b|.
  __device__ friend Pair operator/(Pair a, Pair b) {
    if (fabs(b.re) < fabs(b.im)) {
      a = {a.im, -a.re};
      b = {b.im, -b.re};
    }
    const R ratio = b.im / b.re;
    const R denominator = b.re + b.im * ratio;
    return {(a.re + a.im * ratio) / denominator, (a.im - a.re * ratio) / denominator};
  }
};

template <class T>
using Entry = std::conditional_t<is_complex_v<T>, Pair<Real<T>>, T>;

template <class T>
auto entries_of(MatrixView<T> a) {
  using Bare = Entry<std::remove_const_t<T>>;
  using E = std::conditional_t<std::is_const_v<T>, const Bare, Bare>;
  return MatrixView<E>{reinterpret_cast<E*>(a.data), a.rows, a.cols, a.stride, a.layout};
}

__device__ inline double magnitude(double a) {
  return fabs(a);
}

template <class R>
__device__ double magnitude(Pair<R> a) {
  return hypot(double{a.re}, double{a.im});
}

/// |re| + |im|, by which LAPACK compares pivots.
template <class R>
__device__ R pivot_size(R a) {
  return fabs(a);
}

template <class R>
__device__ R pivot_size(Pair<R> a) {
  return fabs(a.re) + fabs(a.im);
}

template <class R>
__device__ R weighted(R a, double weight, bool /*conjugates*/) {
  return static_cast<R>(a * weight);
}

template <class R>
__device__ Pair<R> weighted(Pair<R> a, double weight, bool conjugates) {
  return {static_cast<R>(a.re * weight), static_cast<R>(a.im * (conjugates ? -weight : weight))};
}

template <class E>
__device__ void exchange(E& a, E& b) {
  const E kept = a;
  a = b;
  b = kept;
}

}  // namespace yoke::lu::cuda
