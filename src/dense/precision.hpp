#pragma once

// What LU needs to know of each scalar type.

#include <cmath>
#include <limits>

#include "core/scalar.hpp"

namespace yoke::lu {

template <class T>
inline constexpr bool is_single = std::is_same_v<Real<T>, float>;

template <class T>
inline constexpr double epsilon = std::numeric_limits<Real<T>>::epsilon();

/// The real flops for each that the same algorithm takes on real numbers.
template <class T>
inline constexpr double flops_factor = is_complex_v<T> ? 4 : 1;

/// A T in double precision.
template <class T>
using Wide = std::conditional_t<is_complex_v<T>, Complex, double>;

/// Rounded once, so that a weight beyond the range of a float does no harm.
template <class T>
T weighted(T value, double weight) {
  return static_cast<T>(Wide<T>{value} * weight);
}

/// |value|. The plain formula is ten times quicker, where it neither overflows nor underflows.
template <class T>
double modulus(T value) {
  if constexpr (is_complex_v<T>) {
    const Complex z = value;
    const double square = z.real() * z.real() + z.imag() * z.imag();
    return is_single<T> || (square > 1e-300 && square < 1e300) ? std::sqrt(square) : std::abs(z);
  } else {
    return std::abs(value);
  }
}

}  // namespace yoke::lu
