// Butterflies over the rows of a block. kernels.hpp says what each loop does. The radix 0 stands
// for a prime that is known only at run time.

// Highway includes this file once for each instruction set.
#if defined(YOKE_FFT_CPU_PASSES) == defined(HWY_TARGET_TOGGLE)
#ifdef YOKE_FFT_CPU_PASSES
#undef YOKE_FFT_CPU_PASSES
#else
#define YOKE_FFT_CPU_PASSES
#endif

#include <algorithm>

#include "fft/cpu/butterflies-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace yoke::fft::cpu::HWY_NAMESPACE {

template <class P, class T = P::Real>
struct LoadLegs {
  const T* data;
  Index leg;

  HWY_INLINE P get(int j) const { return P::load(data + j * leg); }
};

template <class P, class T = P::Real>
struct StoreLegs {
  T* data;
  Index leg;

  HWY_INLINE void put(int k, P value) const { value.store(data + k * leg); }
};

template <class P, class T = P::Real>
struct StoreScaled {
  StoreLegs<P> legs;
  P scale;

  HWY_INLINE void put(int k, P value) const { legs.put(k, value * scale); }
};

template <class P, class T = P::Real>
struct StoreTwiddled {
  StoreLegs<P> legs;
  const T* twiddles;

  HWY_INLINE void put(int k, P value) const {
    if (k == 0) return legs.put(0, value);
    const T* const w = twiddles + Index{4} * (k - 1);
    legs.put(k, Factor<P>{P::splat(w[0]), P::repeat(w + 2)}.times(value));
  }
};

template <int Radix, class P, class Out>
HWY_INLINE void butterfly_of(const Pass<typename P::Real>& pass, LoadLegs<P> in, Out out, P turn) {
  if constexpr (Radix == 0) {
    odd_butterfly<largest_prime_radix>(pass.radix, pass.roots, in, out, turn);
  } else {
    butterfly<Radix>(in, out, turn);
  }
}

/// Asks for as much memory as `Packs` packs hold, and moves on.
template <class P, int Packs>
HWY_INLINE void prefetch(const typename P::Real*& ahead) {
  constexpr int reals = 2 * P::width * Packs;
  constexpr int cache_line = 64 / sizeof(typename P::Real);
  if (ahead == nullptr) return;
#pragma GCC unroll 16
  for (int at = 0; at < reals; at += cache_line) __builtin_prefetch(ahead + at, 0, 2);
  ahead += reals;
}

template <class P, int Radix, class T = P::Real>
void run_pass(const Pass<T>& given, Legs<const T> in, Legs<T> out, Index groups, Index vectors) {
  const Pass<T> pass = given;  // in registers, where no store can reach it
  const P turn = quarter_turn<P>(pass.sign);
  const Index row_length = vectors * 2 * P::width;
  for (Index group = 0; group < groups; ++group) {
    const T* from = in.data + group * pass.radix * in.leg;
    T* to = out.data + group * pass.radix * out.leg;
    for (Index at = 0; at < row_length; at += 2 * P::width) {
      butterfly_of<Radix>(pass, {from + at, in.leg}, StoreLegs<P>{to + at, out.leg}, turn);
    }
    for (Index j = 1; j < pass.span; ++j) {
      from += in.row;
      to += out.row;
      const T* const twiddles = pass.twiddles + 4 * j * (pass.radix - 1);
      for (Index at = 0; at < row_length; at += 2 * P::width) {
        const StoreTwiddled<P> sink{{to + at, out.leg}, twiddles};
        butterfly_of<Radix>(pass, {from + at, in.leg}, sink, turn);
      }
    }
  }
}

template <class P, int Radix, class T = P::Real>
void run_last_pass(const Pass<T>& given, Results<T> in, Legs<T> out, Index vectors, T scale,
                   const T* ahead) {
  const Pass<T> pass = given;
  const P turn = quarter_turn<P>(pass.sign);
  const Index row_length = vectors * 2 * P::width;
  for (Index k = 0; k < in.count; ++k) {
    const T* const from = in.data + in.positions[k] * in.row;
    T* const to = out.data + k * out.row;
    for (Index at = 0; at < row_length; at += 2 * P::width) {
      prefetch<P, Radix>(ahead);
      const StoreScaled<P> sink{{to + at, out.leg}, P::splat(scale)};
      butterfly_of<Radix>(pass, {from + at, in.row}, sink, turn);
    }
  }
}

template <class P, int Radix, class T = P::Real>
void run_split(const T* in, Index leg, T* block, Index count, const T* twiddles, T sign,
               const T* ahead) {
  constexpr Index width = P::width;
  constexpr Index columns = round_up(Radix, width);
  const P turn = quarter_turn<P>(sign);
  for (Index next = 0; next < count; next += width) {
    const Index j = std::min(next, count - width);
    prefetch<P, Radix>(ahead);
    LoadLegs<P> from{in + 2 * j, leg};
    Registers<P, columns> y;
    butterfly<Radix>(from, y, turn);
#pragma GCC unroll 16
    for (Index corner = 0; corner < Radix; corner += width) {
#pragma GCC unroll 16
      for (Index l = 0; l < width; ++l) {
        if (corner + l >= Radix) y.x[corner + l] = P::splat(0);
        if (corner + l == 0 || corner + l >= Radix) continue;
        const Factor<P> twiddle{P::load(twiddles), P::load(twiddles + 2 * width)};
        y.x[corner + l] = twiddle.times(y.x[corner + l]);
        twiddles += 4 * width;
      }
      P::transpose(y.x + corner);
#pragma GCC unroll 16
      for (Index l = 0; l < width; ++l)
        y.x[corner + l].store(block + 2 * ((j + l) * columns + corner));
    }
  }
}

template <class P, int Radix>
constexpr Butterflies<typename P::Real> butterflies_of() {
  Butterflies<typename P::Real> loops{run_pass<P, Radix>, run_last_pass<P, Radix>, nullptr};
  if constexpr (can_split(Radix, P::width)) {
    loops.split = run_split<P, Radix>;
  }
  return loops;
}

}  // namespace yoke::fft::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
