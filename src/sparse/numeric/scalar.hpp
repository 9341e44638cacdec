#pragma once

// Arithmetic that reads the same for real and complex numbers, on the host and in kernels.

#include <cmath>
#include <cstring>
#include <type_traits>

#include "core/host_and_device.hpp"

namespace yoke::sparse::scalar {

/// Laid out as `std::complex<double>`, which kernels cannot use.
struct Pair {
  double re;
  double im;

  [[nodiscard]] constexpr double real() const { return re; }
  [[nodiscard]] constexpr double imag() const { return im; }
};

constexpr Pair operator+(Pair a, Pair b) {
  return {a.re + b.re, a.im + b.im};
}
constexpr Pair operator-(Pair a, Pair b) {
  return {a.re - b.re, a.im - b.im};
}
constexpr Pair operator*(Pair a, Pair b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}
constexpr Pair operator*(Pair a, double b) {
  return {a.re * b, a.im * b};
}

template <class S>
inline constexpr bool is_real = std::is_floating_point_v<S>;

/// The type of a number's real part, and the number's own type in double precision.
template <class S>
using Part = std::conditional_t<is_real<S>, S, double>;
template <class S>
using Wide = std::conditional_t<is_real<S>, double, S>;

template <class S>
constexpr Part<S> real(S a) {
  if constexpr (is_real<S>) {
    return a;
  } else {
    return a.real();
  }
}

template <class S>
constexpr Part<S> imag(S a) {
  if constexpr (is_real<S>) {
    return 0;
  } else {
    return a.imag();
  }
}

/// A real type drops the imaginary part.
template <class S>
constexpr S from_parts(Part<S> re, Part<S> im) {
  if constexpr (is_real<S>) {
    return re;
  } else {
    return {re, im};
  }
}

template <class S>
constexpr S conj(S a) {
  return from_parts<S>(scalar::real(a), -scalar::imag(a));
}

template <class S>
constexpr S conj_if(bool conjugates, S a) {
  return conjugates ? scalar::conj(a) : a;
}

/// Rounded once, so that a weight beyond the range of a float does no harm.
template <class S>
constexpr S weighted(S a, double weight) {
  return static_cast<S>(Wide<S>{a} * weight);
}

template <class S>
YOKE_HOST_DEVICE Part<S> abs(S a) {
  if constexpr (is_real<S>) {
    return std::abs(a);
  } else {
    // The plain formula is ten times quicker, where it neither overflows nor underflows.
    const double square = a.real() * a.real() + a.imag() * a.imag();
    return square > 1e-300 && square < 1e300 ? std::sqrt(square) : std::hypot(a.real(), a.imag());
  }
}

/// Between |a| and sqrt(2) |a|, which is near enough to compare pivots by.
template <class S>
YOKE_HOST_DEVICE Part<S> rough_abs(S a) {
  return is_real<S> ? std::abs(scalar::real(a))
                    : std::abs(scalar::real(a)) + std::abs(scalar::imag(a));
}

template <class S>
YOKE_HOST_DEVICE S reciprocal(S a) {
  if constexpr (is_real<S>) {
    return 1 / a;
  } else {
    return scalar::conj(a) * (1 / (a.real() * a.real() + a.imag() * a.imag()));
  }
}

/// The bits of a magnitude as a float. They order as the magnitudes do, with a NaN greatest.
template <class R>
YOKE_HOST_DEVICE unsigned bits_of(R magnitude) {
  const auto rounded = static_cast<float>(magnitude);
  unsigned bits = 0;
  std::memcpy(&bits, &rounded, sizeof bits);
  return bits & 0x7fff'ffff;
}

YOKE_HOST_DEVICE float magnitude_of(unsigned bits) {
  float magnitude = 0;
  std::memcpy(&magnitude, &bits, sizeof bits);
  return magnitude;
}

}  // namespace yoke::sparse::scalar
