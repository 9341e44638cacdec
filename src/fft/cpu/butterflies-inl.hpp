// Short transforms in registers. Each takes element j from `in.get(j)` just before it needs it, and
// gives result k to `out.put(k, value)` as soon as it has it. All reads come before the first
// write. `turn` is `quarter_turn` of the exponent's sign.

// Highway includes this file once for each instruction set.
#if defined(YOKE_FFT_CPU_BUTTERFLIES) == defined(HWY_TARGET_TOGGLE)
#ifdef YOKE_FFT_CPU_BUTTERFLIES
#undef YOKE_FFT_CPU_BUTTERFLIES
#else
#define YOKE_FFT_CPU_BUTTERFLIES
#endif

#include <numeric>

#include "fft/cpu/kernels.hpp"
#include "fft/cpu/packs-inl.hpp"
#include "fft/cpu/roots.hpp"

HWY_BEFORE_NAMESPACE();
namespace yoke::fft::cpu::HWY_NAMESPACE {

template <class P, int N>
struct Registers {
  P x[N];

  HWY_INLINE P get(int j) const { return x[j]; }
  HWY_INLINE void put(int k, P value) { x[k] = value; }
};

/// Elements `first`, `first + step` and so on, modulo N, of a source or a sink.
template <class Whole, int N>
struct Every {
  Whole& whole;
  int first;
  int step;

  HWY_INLINE auto get(int j) const { return whole.get((first + j * step) % N); }
  template <class P>
  HWY_INLINE void put(int k, P value) const {
    whole.put((first + k * step) % N, value);
  }
};

template <int N, class P, class In, class Out>
HWY_INLINE void butterfly(In& in, Out& out, P turn);

/// x times the N-th root of unity to the power `power`, which the compiler knows.
template <int N, class P>
HWY_INLINE P rotated(P x, int power, P turn) {
  const auto [cosine, sine] = small_roots<typename P::Real, N>[power];
  if (power == 0) return x;
  if (4 * power == N) return x.swapped() * turn;
  if (8 * power == N) return x.plus_product(x.swapped(), turn) * P::splat(cosine);
  if (8 * power == 3 * N) return x.minus_product(x.swapped(), turn) * P::splat(cosine);
  return (x * P::splat(cosine)).plus_product(x.swapped(), turn * P::splat(sine));
}

template <class P, class In, class Out>
HWY_INLINE void butterfly_of_4(In& in, Out& out, P turn) {
  const P x0 = in.get(0);
  const P x2 = in.get(2);
  const P even_sum = x0 + x2;
  const P even_difference = x0 - x2;
  const P x1 = in.get(1);
  const P x3 = in.get(3);
  const P odd_sum = x1 + x3;
  const P odd_difference = (x1 - x3).swapped();
  out.put(0, even_sum + odd_sum);
  out.put(2, even_sum - odd_sum);
  out.put(1, even_difference.plus_product(odd_difference, turn));
  out.put(3, even_difference.minus_product(odd_difference, turn));
}

/// X[k], X[n - k] = x[0] + sum of cos (x[j] + x[n - j]) +- i sign sum of sin (x[j] - x[n - j]).
/// `roots[k]` is exp(2 pi i k / n).
template <int Longest, class P, class In, class Out>
HWY_INLINE void odd_butterfly(int n, const Root<typename P::Real>* roots, In& in, Out& out,
                              P turn) {
  P sums[Longest / 2 + 1];
  P differences[Longest / 2 + 1];
  const P first = in.get(0);
  P total = first;
  for (int j = 1; j <= n / 2; ++j) {
    const P low = in.get(j);
    const P high = in.get(n - j);
    sums[j] = low + high;
    differences[j] = (low - high).swapped();
    total = total + sums[j];
  }
  out.put(0, total);
#pragma GCC unroll 6
  for (int k = 1; k <= n / 2; ++k) {
    P even = first.plus_product(sums[1], P::splat(roots[k].cosine));
    P odd = differences[1] * P::splat(roots[k].sine);
    for (int j = 2, power = k; j <= n / 2; ++j) {
      power += power + k < n ? k : k - n;
      even = even.plus_product(sums[j], P::splat(roots[power].cosine));
      odd = odd.plus_product(differences[j], P::splat(roots[power].sine));
    }
    out.put(k, even.plus_product(odd, turn));
    out.put(n - k, even.minus_product(odd, turn));
  }
}

/// B transforms of length A, and then A of length B. If A and B are coprime, Good and Thomas's
/// numbering needs no twiddles between the two.
template <int A, int B, class P, class In, class Out>
HWY_INLINE void composite_butterfly(In& in, Out& out, P turn) {
  constexpr int n = A * B;
  constexpr bool coprime = std::gcd(A, B) == 1;
  Registers<P, n> middle;
#pragma GCC unroll 16
  for (int b = 0; b < B; ++b) {
    Every<In, n> from{in, coprime ? b * A : b, B};
    Every<Registers<P, n>, n> to{middle, b, B};
    butterfly<A>(from, to, turn);
  }
#pragma GCC unroll 16
  for (int k = 0; k < A; ++k) {
    Registers<P, B> from;
#pragma GCC unroll 16
    for (int b = 0; b < B; ++b) {
      from.put(b, rotated<n>(middle.get(k * B + b), coprime ? 0 : k * b, turn));
    }
    // Result l goes to the index that is k modulo A and, if they are coprime, l modulo B.
    constexpr int first = coprime ? B * inverse_modulo(B, A) : 1;
    constexpr int step = coprime ? A * inverse_modulo(A, B) : A;
    Every<Out, n> to{out, k * first, step};
    butterfly<B>(from, to, turn);
  }
}

template <int N, class P, class In, class Out>
HWY_INLINE void butterfly(In& in, Out& out, P turn) {
  if constexpr (N == 1) {
    out.put(0, in.get(0));
  } else if constexpr (N == 2) {
    const P x0 = in.get(0);
    const P x1 = in.get(1);
    out.put(0, x0 + x1);
    out.put(1, x0 - x1);
  } else if constexpr (N == 4) {
    butterfly_of_4(in, out, turn);
  } else if constexpr (constexpr int a = N % 4 == 0 ? 4 : N % 2 == 0 ? 2 : 3; N % a == 0 && N > a) {
    composite_butterfly<a, N / a>(in, out, turn);
  } else {
    odd_butterfly<N>(N, small_roots<typename P::Real, N>.data(), in, out, turn);
  }
}

}  // namespace yoke::fft::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
