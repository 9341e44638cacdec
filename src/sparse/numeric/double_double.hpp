#pragma once

// Dekker's double-double arithmetic, of about 104 bits. A source that computes with it must be
// compiled without contraction into fused multiply-adds.

#include <cmath>

#include "core/scalar.hpp"

namespace yoke::sparse {

/// high + low, where `high` is the sum rounded to a double.
struct DoubleDouble {
  double high = 0;
  double low = 0;

  static DoubleDouble normalized(double high, double low) {
    const double sum = high + low;
    return {sum, low - (sum - high)};
  }

  friend DoubleDouble operator-(DoubleDouble a) { return {-a.high, -a.low}; }

  /// Its error is 2^-104 of the greater operand, which is all that elimination needs.
  friend DoubleDouble operator+(DoubleDouble a, DoubleDouble b) {
    const double sum = a.high + b.high;
    const double of_b = sum - a.high;
    return normalized(sum, ((a.high - (sum - of_b)) + (b.high - of_b)) + (a.low + b.low));
  }

  friend DoubleDouble operator-(DoubleDouble a, DoubleDouble b) { return a + -b; }

  friend DoubleDouble operator*(DoubleDouble a, DoubleDouble b) {
    const double product = a.high * b.high;
    return normalized(product,
                      std::fma(a.high, b.high, -product) + (a.high * b.low + a.low * b.high));
  }

  friend DoubleDouble operator/(DoubleDouble a, DoubleDouble b) {
    const double quotient = a.high / b.high;
    return normalized(quotient, (a - b * DoubleDouble{quotient}).high / b.high);
  }
};

struct ComplexDoubleDouble {
  DoubleDouble re;
  DoubleDouble im;

  friend ComplexDoubleDouble operator-(ComplexDoubleDouble a, ComplexDoubleDouble b) {
    return {a.re - b.re, a.im - b.im};
  }
  friend ComplexDoubleDouble operator*(ComplexDoubleDouble a, ComplexDoubleDouble b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }
  friend ComplexDoubleDouble operator/(ComplexDoubleDouble a, DoubleDouble b) {
    return {a.re / b, a.im / b};
  }
};

template <class T>
using Extended = std::conditional_t<is_complex_v<T>, ComplexDoubleDouble, DoubleDouble>;

inline DoubleDouble extended(double x) {
  return {x};
}
inline ComplexDoubleDouble extended(Complex z) {
  return {{z.real()}, {z.imag()}};
}

inline double rounded(DoubleDouble x) {
  return x.high;
}
inline Complex rounded(ComplexDoubleDouble z) {
  return {z.re.high, z.im.high};
}

inline DoubleDouble real_part(DoubleDouble x) {
  return x;
}
inline DoubleDouble real_part(ComplexDoubleDouble z) {
  return z.re;
}

inline DoubleDouble conj(DoubleDouble x) {
  return x;
}
inline ComplexDoubleDouble conj(ComplexDoubleDouble z) {
  return {z.re, -z.im};
}

}  // namespace yoke::sparse
