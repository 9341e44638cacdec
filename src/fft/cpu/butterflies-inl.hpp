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

#include <bit>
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
  return (x * P::splat(cosine)).plus_product(x.swapped(), turn * P::splat(sine));
}

/// For a power of two: y[k] = sum of x[j] cos(2 pi j k / N) for k up to N / 2, and y[N - k] is the
/// sum with the sine. It is the transform of real numbers by decimation in time, so it mixes no
/// real parts with imaginary ones. A twiddle is a cosine times (1, tangent), which takes only FMAs.
template <int N, class P, class In>
HWY_INLINE void cosine_and_sine_sums(In& in, int first, int step, P* y) {
  if constexpr (N == 1) {
    y[0] = in.get(first);
  } else {
    constexpr int half = N / 2;
    P even[half];
    P odd[half];
    cosine_and_sine_sums<half>(in, first, 2 * step, even);
    cosine_and_sine_sums<half>(in, first + step, 2 * step, odd);
    y[0] = even[0] + odd[0];
    y[half] = even[0] - odd[0];
    if constexpr (N >= 4) {
      y[N / 4] = even[N / 4];
      y[N - N / 4] = odd[N / 4];
    }
#pragma GCC unroll 8
    for (int k = 1; k < N / 4; ++k) {
      const auto [cosine, sine] = small_roots<long double, N>[k];
      const P factor = P::splat(static_cast<P::Real>(cosine));
      const P tangent = P::splat(static_cast<P::Real>(sine / cosine));
      const P a = odd[k].minus_product(odd[half - k], tangent);
      const P b = odd[half - k].plus_product(odd[k], tangent);
      y[k] = even[k].plus_product(a, factor);
      y[half - k] = even[k].minus_product(a, factor);
      y[N - k] = even[half - k].plus_product(b, factor);
      y[half + k] = b.times_minus(factor, even[half - k]);
    }
  }
}

/// X[k], X[n - k] = cosines +- i sines, with `turn` for the i.
template <class P, class Out>
HWY_INLINE void put_pair(Out& out, int n, int k, P cosines, P sines, P turn) {
  const P swapped = sines.swapped();
  out.put(k, cosines.plus_product(swapped, turn));
  out.put(n - k, cosines.minus_product(swapped, turn));
}

template <int N, class P, class In, class Out>
HWY_INLINE void power_of_two_butterfly(In& in, Out& out, P turn) {
  P y[N];
  cosine_and_sine_sums<N>(in, 0, 1, y);
  out.put(0, y[0]);
  if constexpr (N > 1) out.put(N / 2, y[N / 2]);
#pragma GCC unroll 16
  for (int k = 1; k < N / 2; ++k) put_pair(out, N, k, y[k], y[N - k], turn);
}

/// For an odd n, the cosines multiply x[j] + x[n - j], and the sines x[j] - x[n - j].
template <class P, int Longest>
struct Folded {
  P sums[Longest / 2 + 1];  ///< from x[0] on
  P differences[Longest / 2 + 1];

  /// Returns X[0].
  template <class In>
  HWY_INLINE P fold(In& in, int n) {
    P total = sums[0] = in.get(0);
    for (int j = 1; j <= n / 2; ++j) {
      const P low = in.get(j);
      const P high = in.get(n - j);
      sums[j] = low + high;
      differences[j] = low - high;
      total = total + sums[j];
    }
    return total;
  }
};

/// For a small odd prime. The largest sine is taken out of each sum, which saves a product.
template <int N, class P, class In, class Out>
HWY_INLINE void odd_butterfly(In& in, Out& out, P turn) {
  const auto constant = [](long double value) { return static_cast<P::Real>(value); };
  constexpr auto& roots = small_roots<long double, N>;
  constexpr int largest = (N + 1) / 4;
  static constexpr auto bin_where_largest = [] {
    std::array<int, N> bins{};
    for (int j = 1; j < N; ++j) bins[j] = largest * inverse_modulo(j, N) % N;
    return bins;
  }();
  Folded<P, N> x;
  out.put(0, x.fold(in, N));
#pragma GCC unroll 6
  for (int pivot = 1; pivot <= N / 2; ++pivot) {
    const int k = bin_where_largest[pivot];
    P cosines = x.sums[0];
    P sines = x.differences[pivot];
#pragma GCC unroll 6
    for (int j = 1; j <= N / 2; ++j) {
      const auto [cosine, sine] = roots[j * k % N];
      cosines = cosines.plus_product(x.sums[j], P::splat(constant(cosine)));
      if (j == pivot) continue;
      sines = sines.plus_product(x.differences[j], P::splat(constant(sine / roots[largest].sine)));
    }
    put_pair(out, N, k, cosines, sines, turn * P::splat(constant(roots[largest].sine)));
  }
}

/// For a prime that is known only at run time. `roots` has exp(2 pi i j k / n): for each group of
/// `prime_sums` k from 1 on, for each j from 1 to n / 2, for each k of the group.
template <class P, class In, class Out>
HWY_INLINE void prime_butterfly(int n, const typename P::Real* roots, In& in, Out& out, P turn) {
  Folded<P, largest_prime_radix> x;
  out.put(0, x.fold(in, n));
  for (int k = 1; k <= n / 2; k += prime_sums) {
    P cosines[prime_sums];
    P sines[prime_sums];
    for (int i = 0; i < prime_sums; ++i) {
      cosines[i] = x.sums[0];
      sines[i] = P::splat(0);
    }
    for (int j = 1; j <= n / 2; ++j) {
#pragma GCC unroll 8
      for (int i = 0; i < prime_sums; ++i, roots += 2) {
        cosines[i] = cosines[i].plus_product(x.sums[j], P::splat(roots[0]));
        sines[i] = sines[i].plus_product(x.differences[j], P::splat(roots[1]));
      }
    }
#pragma GCC unroll 8
    for (int i = 0; i < prime_sums; ++i) {
      if (k + i <= n / 2) put_pair(out, n, k + i, cosines[i], sines[i], turn);
    }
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
  if constexpr (std::has_single_bit(unsigned{N})) {
    power_of_two_butterfly<N>(in, out, turn);
  } else if constexpr (constexpr int a = first_factor(N); a < N) {
    composite_butterfly<a, N / a>(in, out, turn);
  } else {
    odd_butterfly<N>(in, out, turn);
  }
}

}  // namespace yoke::fft::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
