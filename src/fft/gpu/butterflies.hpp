#pragma once

// Small transforms in registers. The host compiles this too, so that tests can run it anywhere.

#include <utility>

#ifdef __CUDACC__
#define YOKE_KERNEL_CODE __host__ __device__ __forceinline__
#else
#define YOKE_KERNEL_CODE inline
#endif

namespace yoke::fft::gpu {

template <class Real>
struct alignas(2 * sizeof(Real)) Complex {
  Real re;
  Real im;

  friend YOKE_KERNEL_CODE Complex operator+(Complex a, Complex b) {
    return {a.re + b.re, a.im + b.im};
  }
  friend YOKE_KERNEL_CODE Complex operator-(Complex a, Complex b) {
    return {a.re - b.re, a.im - b.im};
  }
  friend YOKE_KERNEL_CODE Complex operator*(Real a, Complex b) { return {a * b.re, a * b.im}; }
  friend YOKE_KERNEL_CODE Complex operator*(Complex a, Complex b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }
  friend YOKE_KERNEL_CODE Complex conj(Complex a) { return {a.re, -a.im}; }
  friend YOKE_KERNEL_CODE Complex times_minus_i(Complex a) { return {a.im, -a.re}; }
};

template <class Body, int... K>
YOKE_KERNEL_CODE void unrolled(Body& body, std::integer_sequence<int, K...> /*all*/) {
  (body(std::integral_constant<int, K>()), ...);
}

/// Calls `body(k)` for each k below `Count`, as a constant.
template <int Count, class Body>
YOKE_KERNEL_CODE void unrolled(Body body) {
  unrolled(body, std::make_integer_sequence<int, Count>());
}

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

template <class Real, int K, int N>
inline constexpr auto cosine = static_cast<Real>(cosine_of_turn(K % N, N));
template <class Real, int K, int N>
inline constexpr Real sine = cosine<Real, 4 * K + 3 * N, 4 * N>;

/// a exp(-2 pi i K / N).
template <int K, int N, class Real>
YOKE_KERNEL_CODE Complex<Real> rotated(Complex<Real> a) {
  if constexpr (K == 0) {
    return a;
  } else if constexpr (4 * K >= N && N % 4 == 0) {
    return times_minus_i(rotated<K - N / 4, N>(a));
  } else if constexpr (8 * K == N) {
    return cosine<Real, 1, 8> * Complex<Real>{a.re + a.im, a.im - a.re};
  } else {
    return a * Complex<Real>{cosine<Real, K, N>, -sine<Real, K, N>};
  }
}

// NOLINTBEGIN(modernize-avoid-c-arrays): these must stay in registers, whatever the library inlines

/// For an odd prime, X[k] and X[N - k] share the sums and the differences of x[j] and x[N - j].
template <int N, class Real>
YOKE_KERNEL_CODE void transform_odd(Complex<Real> (&x)[N]) {
  Complex<Real> sums[N / 2];
  Complex<Real> differences[N / 2];
  const Complex<Real> first = x[0];
  unrolled<N / 2>([&](auto j) {
    sums[j] = x[j + 1] + x[N - 1 - j];
    differences[j] = times_minus_i(x[j + 1] - x[N - 1 - j]);
    x[0] = x[0] + sums[j];
  });
  unrolled<N / 2>([&](auto before) {
    constexpr int k = decltype(before)::value + 1;
    Complex<Real> even = first + cosine<Real, k, N> * sums[0];
    Complex<Real> odd = sine<Real, k, N> * differences[0];
    unrolled<N / 2 - 1>([&](auto j) {
      even = even + cosine<Real, k*(decltype(j)::value + 2), N> * sums[j + 1];
      odd = odd + sine<Real, k*(decltype(j)::value + 2), N> * differences[j + 1];
    });
    x[k] = even + odd;
    x[N - k] = even - odd;
  });
}

/// The forward transform, in place and in order. N has no prime factor above 5.
template <int N, class Real>
YOKE_KERNEL_CODE void transform(Complex<Real> (&x)[N]) {
  if constexpr (N == 2) {
    const Complex<Real> difference = x[0] - x[1];
    x[0] = x[0] + x[1];
    x[1] = difference;
  } else if constexpr (N == 3 || N == 5) {
    transform_odd(x);
  } else {
    constexpr int p = N % 4 == 0 && N > 4 ? 4 : 2 + N % 2;
    constexpr int q = N / p;
    Complex<Real> rows[p][q];
    unrolled<q>([&](auto j) {
      Complex<Real> column[p];
      unrolled<p>([&](auto i) { column[i] = x[j + q * i]; });
      transform(column);
      unrolled<p>([&](auto k) {
        rows[k][j] = rotated<decltype(j)::value* decltype(k)::value, N>(column[k]);
      });
    });
    unrolled<p>([&](auto k) {
      transform(rows[k]);
      unrolled<q>([&](auto l) { x[k + p * l] = rows[k][l]; });
    });
  }
}

/// A stage's table has w^power for each of its butterflies, for the powers 1, 2, 3, 4, 8 and 12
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
YOKE_KERNEL_CODE void twiddle(Complex<Real> (&x)[N], const Complex<Real>* table, int stride) {
  Complex<Real> w[twiddle_rows(N)];
  unrolled<twiddle_rows(N)>([&](auto row) { w[row] = table[row * stride]; });
  unrolled<N - 1>([&](auto before) {
    constexpr int k = decltype(before)::value + 1;
    if constexpr (k < 4) {
      x[k] = x[k] * w[k - 1];
    } else if constexpr (k % 4 == 0) {
      x[k] = x[k] * w[2 + k / 4];
    } else {
      x[k] = x[k] * (w[2 + k / 4] * w[k % 4 - 1]);
    }
  });
}

// NOLINTEND(modernize-avoid-c-arrays)

}  // namespace yoke::fft::gpu
