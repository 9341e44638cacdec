// Loops of butterflies across lines. kernels.hpp says what each loop does. The radix 0 stands
// for a prime that is known only at run time.

// Highway includes this file once for each instruction set.
#if defined(YOKE_FFT_CPU_PASSES) == defined(HWY_TARGET_TOGGLE)
#ifdef YOKE_FFT_CPU_PASSES
#undef YOKE_FFT_CPU_PASSES
#else
#define YOKE_FFT_CPU_PASSES
#endif

#include "fft/cpu/butterflies-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace yoke::fft::cpu::HWY_NAMESPACE {

template <class P, class T = P::Real>
struct LoadLegs {
  const T* site;
  const Index* legs;

  HWY_INLINE P get(int j) const { return P::load(site + legs[j]); }
};

template <class P, class T = P::Real>
struct StoreLanes {
  T* site;
  const Index* legs;
  int lanes;

  HWY_INLINE void put(int k, P value) const {
    if constexpr (P::simd.is_wide) {
      value.store(site + legs[k], lanes);
    } else {
      value.store(site + legs[k]);
    }
  }
};

template <class P, class T = P::Real>
struct StoreTwiddled {
  T* site;
  const Index* legs;
  const T* twiddles;
  P scale;

  HWY_INLINE void put(int k, P value) const {
    if (k == 0) return (value * scale).store(site);
    times_number(value, twiddles + Index{2} * (k - 1)).store(site + legs[k]);
  }
};

template <int Radix, class P, class In, class Out>
HWY_INLINE void butterfly_of(const Pass<typename P::Real>& pass, In in, Out out, P turn) {
  if constexpr (Radix == 0) {
    prime_butterfly(pass.radix, pass.prime_roots, in, out, turn);
  } else {
    butterfly<Radix>(in, out, turn);
  }
}

template <class P, int Radix, class T = P::Real>
void twiddled_pass(const Pass<T>& pass, const T* in, T* out, Prefetcher* prefetcher) {
  const P turn = P::repeat(pass.turn.data());
  for (const Site& site : pass.sites) {
    if (pass.looks_ahead) prefetch_to_read<Radix>(in + (&site)[1].from, pass.reads);
    if (prefetcher != nullptr) prefetcher->advance(Index{pass.radix} * P::width);
    butterfly_of<Radix>(pass, LoadLegs<P>{in + site.from, pass.reads},
                        StoreTwiddled<P>{out + site.to, pass.writes, pass.twiddles + site.entry,
                                         P::splat(pass.scale)},
                        turn);
  }
}

template <class P, int Radix, class T = P::Real>
void last_pass(const Pass<T>& pass, const T* in, T* out, Prefetcher* prefetcher) {
  const P turn = P::repeat(pass.turn.data());
  const int lanes = pass.lanes;
  for (const Site& site : pass.sites) {
    if (pass.looks_ahead) prefetch_to_write<Radix>(out + (&site)[1].to, pass.writes);
    if (prefetcher != nullptr) prefetcher->advance(Index{pass.radix} * P::width);
    butterfly_of<Radix>(pass, LoadLegs<P>{in + site.from, pass.reads},
                        StoreLanes<P>{out + site.to, pass.writes, lanes}, turn);
  }
}

}  // namespace yoke::fft::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
