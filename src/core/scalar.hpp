#pragma once

#include <complex>
#include <type_traits>

namespace yoke {

using Complex = std::complex<double>;
using ComplexFloat = std::complex<float>;

template <class T>
inline constexpr bool is_complex_v = std::is_same_v<T, Complex> || std::is_same_v<T, ComplexFloat>;

/// The type of a T's real part.
template <class T>
using Real = std::conditional_t<is_complex_v<T>,
                                std::conditional_t<std::is_same_v<T, Complex>, double, float>, T>;

/// Unlike `std::conj`, this keeps a real number real.
template <class T>
T conjugate(T value) {
  if constexpr (is_complex_v<T>) {
    return std::conj(value);
  } else {
    return value;
  }
}

/// Calls a macro for each scalar type that the sparse solver is compiled for.
#define YOKE_FOR_EACH_SCALAR(macro) macro(double) macro(float) macro(::yoke::Complex)

/// And for each that the dense one is.
#define YOKE_FOR_EACH_BLAS_SCALAR(macro) YOKE_FOR_EACH_SCALAR(macro) macro(::yoke::ComplexFloat)

}  // namespace yoke
