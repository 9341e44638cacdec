#pragma once

// Small transforms in registers. The host compiles this too, so that tests can run it anywhere.

#include "core/host_and_device.hpp"

// Arrays stay in registers only if every loop over them is unrolled.
#ifdef __CUDA_ARCH__
#define YOKE_UNROLL _Pragma("unroll")
#else
#define YOKE_UNROLL
#endif

namespace yoke::fft::gpu {

template <class Real>
struct alignas(2 * sizeof(Real)) Complex {
  Real re;
  Real im;

  friend YOKE_HOST_DEVICE Complex operator+(Complex a, Complex b) {
    return {a.re + b.re, a.im + b.im};
  }
  friend YOKE_HOST_DEVICE Complex operator-(Complex a, Complex b) {
    return {a.re - b.re, a.im - b.im};
  }
  friend YOKE_HOST_DEVICE Complex operator*(Real a, Complex b) { return {a * b.re, a * b.im}; }
  friend YOKE_HOST_DEVICE Complex operator*(Complex a, Complex b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }
  friend YOKE_HOST_DEVICE Complex conj(Complex a) { return {a.re, -a.im}; }
  friend YOKE_HOST_DEVICE Complex times_minus_i(Complex a) { return {a.im, -a.re}; }
};

/// cos(2 pi k / n) by its series, for the compiler to evaluate.
constexpr double cosine_of_turn(int k, int n) {
  const long double x = 6.283185307179586476925286766559L * (2 * k > n ? n - k : k) / n;
  long double sum = 0;
  long double term = 1;
  for (int power = 0; power < 48; power += 2) {
    sum += term;
    term *= -x * x / ((power + 1) * (power + 2));
  }
  return static_cast<double>(sum);
}

/// exp(-2 pi i k / N) for each k below N.
template <class Real, int N>
struct Roots {
  constexpr Roots() {
    for (int k = 0; k < N; ++k) {
      of[k] = {static_cast<Real>(cosine_of_turn(k, N)),
               static_cast<Real>(-cosine_of_turn((4 * k + 3 * N) % (4 * N), 4 * N))};
    }
  }

  Complex<Real> of[N]{};
};

template <class Real, int N>
inline constexpr Roots<Real, N> roots;

/// a exp(-2 pi i k / N). Unrolling makes k a constant, and leaves none of the branches.
template <int N, class Real>
YOKE_HOST_DEVICE Complex<Real> rotated(Complex<Real> a, int k) {
  constexpr Roots<Real, N> w = roots<Real, N>;
  const int quarters = N % 4 == 0 ? 4 * k / N : 0;
  const int rest = k - quarters * N / 4;
  if (8 * rest == N) {
    a = w.of[rest].re * Complex<Real>{a.re + a.im, a.im - a.re};
  } else if (rest != 0) {
    a = a * w.of[rest];
  }
  if (quarters % 2 == 1) a = times_minus_i(a);
  return quarters < 2 ? a : Complex<Real>{-a.re, -a.im};
}

/// For an odd prime, X[k] and X[N - k] share the sums and the differences of x[j] and x[N - j].
template <int N, class Real>
YOKE_HOST_DEVICE void transform_odd(Complex<Real> (&x)[N]) {
  constexpr Roots<Real, N> w = roots<Real, N>;
  Complex<Real> sums[N / 2];
  Complex<Real> differences[N / 2];
  const Complex<Real> first = x[0];
  YOKE_UNROLL
  for (int j = 1; j <= N / 2; ++j) {
    sums[j - 1] = x[j] + x[N - j];
    differences[j - 1] = times_minus_i(x[j] - x[N - j]);
    x[0] = x[0] + sums[j - 1];
  }
  YOKE_UNROLL
  for (int k = 1; k <= N / 2; ++k) {
    Complex<Real> even = first + w.of[k].re * sums[0];
    Complex<Real> odd = -w.of[k].im * differences[0];
    YOKE_UNROLL
    for (int j = 2; j <= N / 2; ++j) {
      even = even + w.of[j * k % N].re * sums[j - 1];
      odd = odd + -w.of[j * k % N].im * differences[j - 1];
    }
    x[k] = even + odd;
    x[N - k] = even - odd;
  }
}

constexpr int least_factor(int n) {
  int factor = 2;
  while (n % factor != 0) ++factor;
  return factor;
}

/// The greatest power of n's least prime factor that divides it.
constexpr int first_prime_power(int n) {
  int power = least_factor(n);
  while (n / power % least_factor(n) == 0) power *= least_factor(n);
  return power;
}

template <int N, class Real>
YOKE_HOST_DEVICE void transform(Complex<Real> (&x)[N]);

/// Q transforms of P points, and then P of Q. If P and Q are coprime, Good and Thomas's index maps
/// need no twiddles.
template <int P, int Q, bool AreCoprime, class Real>
YOKE_HOST_DEVICE void transform_composite(Complex<Real> (&x)[P * Q]) {
  constexpr int n = P * Q;
  Complex<Real> rows[P][Q];
  YOKE_UNROLL
  for (int j = 0; j < Q; ++j) {
    Complex<Real> column[P];
    YOKE_UNROLL
    for (int i = 0; i < P; ++i) column[i] = x[((AreCoprime ? P * j : j) + Q * i) % n];
    transform(column);
    YOKE_UNROLL
    for (int k = 0; k < P; ++k) rows[k][j] = rotated<n>(column[k], AreCoprime ? 0 : j * k);
  }
  YOKE_UNROLL
  for (int k = 0; k < P; ++k) transform(rows[k]);
  YOKE_UNROLL
  for (int k = 0; k < n; ++k) x[k] = rows[k % P][AreCoprime ? k % Q : k / P];
}

/// The forward transform, in place and in order.
template <int N, class Real>
YOKE_HOST_DEVICE void transform(Complex<Real> (&x)[N]) {
  if constexpr (N == 2) {
    const Complex<Real> difference = x[0] - x[1];
    x[0] = x[0] + x[1];
    x[1] = difference;
  } else if constexpr (least_factor(N) == N) {
    transform_odd(x);
  } else if constexpr (first_prime_power(N) < N) {
    transform_composite<first_prime_power(N), N / first_prime_power(N), true>(x);
  } else {
    constexpr int p = N % 8 == 0 ? 4 : least_factor(N);
    transform_composite<p, N / p, false>(x);
  }
}

/// A stage's table has w^power for each of its butterflies, for 1, 2, 3 and the multiples of 4
/// that are below its radix. Any other is one product of two of those, which is cheaper than a
/// load.
constexpr int twiddle_rows(int radix) {
  return radix <= 4 ? radix - 1 : 3 + (radix - 1) / 4;
}

constexpr int twiddle_power(int row) {
  return row < 3 ? row + 1 : 4 * (row - 2);
}

/// Multiplies x[k] by w^k. `table` is at this butterfly's place in rows of `stride`.
template <int N, class Real>
YOKE_HOST_DEVICE void twiddle(Complex<Real> (&x)[N], const Complex<Real>* table, int stride) {
  constexpr int rows = twiddle_rows(N);
  Complex<Real> w[rows];
  YOKE_UNROLL
  // NOLINTNEXTLINE(bugprone-implicit-widening-of-multiplication-result): 32 bits are enough
  for (int row = 0; row < rows; ++row) w[row] = table[row * stride];
  YOKE_UNROLL
  for (int k = 1; k < N; ++k) {
    const Complex<Real> factor = w[k < 4 ? k - 1 : 2 + k / 4];
    x[k] = x[k] * (k < 4 || k % 4 == 0 ? factor : factor * w[k % 4 - 1]);
  }
}

}  // namespace yoke::fft::gpu
