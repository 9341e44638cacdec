// The loops without butterflies: between lines and blocks, and along lines. kernels.hpp says what
// each does.

// Highway includes this file once for each instruction set.
#if defined(YOKE_FFT_CPU_MOVES) == defined(HWY_TARGET_TOGGLE)
#ifdef YOKE_FFT_CPU_MOVES
#undef YOKE_FFT_CPU_MOVES
#else
#define YOKE_FFT_CPU_MOVES
#endif

#include <algorithm>
#include <cstring>

#include "fft/cpu/kernels.hpp"
#include "fft/cpu/packs-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace yoke::fft::cpu::HWY_NAMESPACE {

/// With none, one or two `Factors` for each number.
template <class P, int Factors, class T = P::Real>
void transpose(const Pass<T>& given, const T* in, T* out, Prefetcher* prefetcher) {
  constexpr Index width = P::width;
  const Pass<T> pass = given;  // in registers, where no store can reach it
  const T* twiddles = pass.twiddles;
  for (const Site& site : pass.sites) {
    if (prefetcher != nullptr) prefetcher->advance(width * width);
    if (pass.looks_ahead) prefetch_to_write<width>(out + (&site)[1].to, pass.writes);
    const auto [from, to, first] = site;
    P square[width];
#pragma GCC unroll 8
    for (Index l = 0; l < width; ++l) {
      const Index k = first + l;
      P x = P::load(in + from + pass.reads[k]);
      if constexpr (Factors > 0) x = x.times(twiddles + 2 * width * l);
      if constexpr (Factors > 1) x = times_number(x, in + pass.offset + 2 * k);
      square[l] = x;
    }
    if constexpr (Factors > 0) twiddles += 2 * width * width;
    P::transpose(square);
#pragma GCC unroll 8
    for (Index l = 0; l < width; ++l) square[l].store(out + to + pass.writes[l]);
  }
}

template <class P, class T = P::Real>
void gather(const Pass<T>& given, const T* in, T* out, Prefetcher* prefetcher) {
  const Pass<T> pass = given;
  for (Index j = 0; j < pass.radix; ++j) {
    for (const Site& site : pass.sites) {
      if (prefetcher != nullptr) prefetcher->advance(P::width);
      const T* const from = in + site.from + j * pass.offset;
      T* const row = out + site.to + pass.writes[j];
      for (Index l = 0; l < P::width; ++l)
        std::memcpy(row + 2 * l, from + pass.reads[l], 2 * sizeof(T));
    }
  }
}

template <class P, class T = P::Real>
void scatter(const Pass<T>& given, const T* in, T* out, Prefetcher* prefetcher) {
  const Pass<T> pass = given;
  for (Index k = 0; k < pass.radix; ++k) {
    for (const Site& site : pass.sites) {
      if (prefetcher != nullptr) prefetcher->advance(P::width);
      const T* const row = in + site.from + pass.reads[k];
      T* const to = out + site.to + k * pass.offset;
      for (Index l = 0; l < pass.lanes; ++l)
        std::memcpy(to + pass.writes[l], row + 2 * l, 2 * sizeof(T));
    }
  }
}

template <class P, class T = P::Real>
void multiply(const T* a, const T* b, T* out, Index count) {
  const Index whole = 2 * round_down(count, P::width);
  for (Index at = 0; at < whole; at += 2 * P::width) {
    product(P::load(a + at), P::load(b + at)).store(out + at);
  }
  if constexpr (P::width > 1) {
    multiply<ScalarPack<T>>(a + whole, b + whole, out + whole, count % P::width);
  }
}

/// The results of `untangle` for a vector of k, and for their mirror images.
template <class P, class T = P::Real>
class Untangled {
 public:
  HWY_INLINE Untangled(const T* in, Index h, Index k, const T* t)
      : low_at_(2 * k), high_at_(2 * (h - k - (P::width - 1))) {
    const P conjugation = quarter_turn<P>(-1);
    const P low = P::load(in + low_at_);
    const P high = P::load(in + high_at_).reversed();
    const P even = low.plus_product(high, conjugation);
    const P odd = low.minus_product(high, conjugation).times(t + low_at_);
    low_ = even + odd;
    high_ = ((even - odd) * conjugation).reversed();
  }

  HWY_INLINE void store(T* out) const {
    low_.store(out + low_at_);
    high_.store(out + high_at_);
  }

 private:
  Index low_at_;
  Index high_at_;
  P low_;
  P high_;
};

template <class P, class T = P::Real>
HWY_INLINE void untangle_line(const T* in, T* out, Index h, Range range, const T* t,
                              Prefetcher* prefetcher) {
  if (prefetcher != nullptr) prefetcher->advance(2 * P::width);
  if (range.size() < P::width) {
    for (Index k = range.begin; k < range.end; ++k)
      Untangled<ScalarPack<T>>(in, h, k, t).store(out);
    return;
  }
  // The last vector steps back, so it is read before the one that it overlaps is written.
  const Index last = range.end - P::width;
  const Untangled<P> end(in, h, last, t);
  for (Index k = range.begin; k < last; k += P::width) {
    if (prefetcher != nullptr) prefetcher->advance(2 * P::width);
    Untangled<P>(in, h, k, t).store(out);
  }
  end.store(out);
}

template <class P, class T = P::Real>
void untangle(const T* in, T* out, Index h, Range range, const T* t, Dimension lines,
              Prefetcher* prefetcher) {
  for (Index l = 0; l < lines.length; ++l) {
    untangle_line<P>(in + l * lines.input_stride, out + l * lines.output_stride, h, range, t,
                     prefetcher);
  }
}

}  // namespace yoke::fft::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
