// A pack is a vector of complex numbers, with the few operations that the kernels need. Arithmetic
// is on each real by itself.

// Highway includes this file once for each instruction set.
#if defined(YOKE_FFT_CPU_PACKS) == defined(HWY_TARGET_TOGGLE)
#ifdef YOKE_FFT_CPU_PACKS
#undef YOKE_FFT_CPU_PACKS
#else
#define YOKE_FFT_CPU_PACKS
#endif

#include <hwy/highway.h>

#include <cstring>
#include <type_traits>

#include "fft/cpu/kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace yoke::fft::cpu::HWY_NAMESPACE {

/// One complex number: for the ends of loops, and for processors without vectors.
template <class T>
struct ScalarPack {
  using Real = T;
  static constexpr int width = 1;
  static constexpr Simd simd{width, false};

  T re;
  T im;

  static HWY_INLINE ScalarPack load(const T* from) { return {from[0], from[1]}; }
  static HWY_INLINE ScalarPack repeat(const T* from) { return load(from); }
  static HWY_INLINE ScalarPack splat(T value) { return {value, value}; }
  static HWY_INLINE void transpose(ScalarPack* /*square*/) {}

  HWY_INLINE void store(T* to) const {
    to[0] = re;
    to[1] = im;
  }

  HWY_INLINE ScalarPack operator+(ScalarPack b) const { return {re + b.re, im + b.im}; }
  HWY_INLINE ScalarPack operator-(ScalarPack b) const { return {re - b.re, im - b.im}; }
  HWY_INLINE ScalarPack operator*(ScalarPack b) const { return {re * b.re, im * b.im}; }
  HWY_INLINE ScalarPack plus_product(ScalarPack a, ScalarPack b) const { return *this + a * b; }
  HWY_INLINE ScalarPack minus_product(ScalarPack a, ScalarPack b) const { return *this - a * b; }
  HWY_INLINE ScalarPack times_minus(ScalarPack a, ScalarPack b) const { return *this * a - b; }

  /// The complex product with a factor whose two parts each fill a pack.
  HWY_INLINE ScalarPack times(ScalarPack real, ScalarPack imaginary) const {
    return {re * real.re - im * imaginary.re, im * real.im + re * imaginary.im};
  }

  /// The complex product with a pack of a `Table`.
  HWY_INLINE ScalarPack times(const T* factor) const {
    return times(splat(factor[0]), splat(factor[1]));
  }

  HWY_INLINE ScalarPack swapped() const { return {im, re}; }
  HWY_INLINE ScalarPack real_parts() const { return {re, re}; }
  HWY_INLINE ScalarPack imaginary_parts() const { return {im, im}; }
  HWY_INLINE ScalarPack reversed() const { return *this; }
};

#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128 || HWY_HAVE_SCALABLE || !HWY_HAVE_FLOAT64

template <class T>
using Pack = ScalarPack<T>;

#else

namespace hn = hwy::HWY_NAMESPACE;

// Highway 1.0 lacks these. `load_odd` of doubles reads one beyond its vector.
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
HWY_INLINE __m512 multiply_subtract_add(__m512 a, __m512 b, __m512 c) {
  return _mm512_fmaddsub_ps(a, b, c);
}
HWY_INLINE __m512d multiply_subtract_add(__m512d a, __m512d b, __m512d c) {
  return _mm512_fmaddsub_pd(a, b, c);
}
HWY_INLINE __m512 load_even(const float* at) {
  return _mm512_moveldup_ps(_mm512_loadu_ps(at));
}
HWY_INLINE __m512 load_odd(const float* at) {
  return _mm512_movehdup_ps(_mm512_loadu_ps(at));
}
HWY_INLINE __m512d load_even(const double* at) {
  return _mm512_movedup_pd(_mm512_loadu_pd(at));
}
HWY_INLINE __m512d load_odd(const double* at) {
  return load_even(at + 1);
}
#elif HWY_ARCH_X86 && HWY_TARGET == HWY_AVX2
HWY_INLINE __m256 multiply_subtract_add(__m256 a, __m256 b, __m256 c) {
  return _mm256_fmaddsub_ps(a, b, c);
}
HWY_INLINE __m256d multiply_subtract_add(__m256d a, __m256d b, __m256d c) {
  return _mm256_fmaddsub_pd(a, b, c);
}
HWY_INLINE __m256 load_even(const float* at) {
  return _mm256_moveldup_ps(_mm256_loadu_ps(at));
}
HWY_INLINE __m256 load_odd(const float* at) {
  return _mm256_movehdup_ps(_mm256_loadu_ps(at));
}
HWY_INLINE __m256d load_even(const double* at) {
  return _mm256_movedup_pd(_mm256_loadu_pd(at));
}
HWY_INLINE __m256d load_odd(const double* at) {
  return load_even(at + 1);
}
#endif

template <class T>
struct Pack {
  using Real = T;
  using Tag = hn::ScalableTag<T>;
  using Words = hn::Repartition<double, Tag>;
  static constexpr int bytes = hn::MaxLanes(Tag()) * sizeof(T);
  static constexpr int width = bytes / (2 * sizeof(T));
  static constexpr Simd simd{width, bytes == 64};

  hn::Vec<Tag> v;

  static HWY_INLINE Pack load(const T* from) { return {hn::LoadU(Tag(), from)}; }
  static HWY_INLINE Pack splat(T value) { return {hn::Set(Tag(), value)}; }

  /// The first `lanes` numbers and zeros. This and the like `store` need `simd.is_wide`.
  static HWY_INLINE Pack load(const T* from, int lanes) {
    return {hn::MaskedLoad(hn::FirstN(Tag(), 2 * lanes), Tag(), from)};
  }

  /// One complex number in every place.
  static HWY_INLINE Pack repeat(const T* from) {
    if constexpr (std::is_same_v<T, double>) {
      return {hn::LoadDup128(Tag(), from)};
    } else {
      double word = 0;
      std::memcpy(&word, from, sizeof word);
      return {hn::BitCast(Tag(), hn::Set(Words(), word))};
    }
  }

  /// Of `width` packs: exchanges the corners of squares of each size, from one number up.
  template <int Side = 1>
  static HWY_INLINE void transpose(Pack* square) {
    if constexpr (Side < width) {
#pragma GCC unroll 8
      for (int i = 0; i < width; ++i) {
        if ((i & Side) == 0) exchange<Side * 2 * sizeof(T)>(square[i].v, square[i + Side].v);
      }
      transpose<2 * Side>(square);
    }
  }

  HWY_INLINE void store(T* to) const { hn::StoreU(v, Tag(), to); }
  HWY_INLINE void store(T* to, int lanes) const {
    hn::BlendedStore(v, hn::FirstN(Tag(), 2 * lanes), Tag(), to);
  }

  HWY_INLINE void store_half(T* to) const {
    hn::StoreU(hn::LowerHalf(hn::Half<Tag>(), v), hn::Half<Tag>(), to);
  }

  HWY_INLINE Pack operator+(Pack b) const { return {hn::Add(v, b.v)}; }
  HWY_INLINE Pack operator-(Pack b) const { return {hn::Sub(v, b.v)}; }
  HWY_INLINE Pack operator*(Pack b) const { return {hn::Mul(v, b.v)}; }
  HWY_INLINE Pack plus_product(Pack a, Pack b) const { return {hn::MulAdd(a.v, b.v, v)}; }
  HWY_INLINE Pack minus_product(Pack a, Pack b) const { return {hn::NegMulAdd(a.v, b.v, v)}; }
  HWY_INLINE Pack times_minus(Pack a, Pack b) const { return {hn::MulSub(v, a.v, b.v)}; }

  HWY_INLINE Pack times(Pack real, Pack imaginary) const {
    const Pack cross = swapped() * imaginary;
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
    return {{multiply_subtract_add(v.raw, real.v.raw, cross.v.raw)}};
#else
    const T signs[] = {-1, 1};
    return (*this * real).plus_product(cross, repeat(signs));
#endif
  }

  HWY_INLINE Pack times(const T* factor) const {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
    // A load duplicates the parts for nothing, so the compiler must not see that one would do.
    const T* same = factor;
    asm("" : "+r"(same));
    return times({{load_even(factor)}}, {{load_odd(same)}});
#else
    const Pack both = load(factor);
    return times(both.real_parts(), both.imaginary_parts());
#endif
  }

  HWY_INLINE Pack swapped() const { return {hn::Reverse2(Tag(), v)}; }
  HWY_INLINE Pack real_parts() const { return {hn::DupEven(v)}; }
  HWY_INLINE Pack imaginary_parts() const { return {hn::DupOdd(v)}; }
  HWY_INLINE Pack reversed() const {
    if constexpr (std::is_same_v<T, float>) {
      return {hn::BitCast(Tag(), hn::Reverse(Words(), hn::BitCast(Words(), v)))};
    } else {
      return {hn::ReverseBlocks(Tag(), v)};
    }
  }

 private:
  /// In units of `Unit` bytes, exchanges the odd ones of `a` with the even ones of `b`.
  template <int Unit>
  static HWY_INLINE void exchange(hn::Vec<Tag>& a, hn::Vec<Tag>& b) {
    const auto x = hn::BitCast(Words(), a);
    const auto y = hn::BitCast(Words(), b);
    if constexpr (Unit == sizeof(double)) {
      a = hn::BitCast(Tag(), hn::InterleaveLower(Words(), x, y));
      b = hn::BitCast(Tag(), hn::InterleaveUpper(Words(), x, y));
    } else {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
      // No one instruction does that for 16 bytes, but two of these perfect shuffles do both sizes.
      a = hn::BitCast(Tag(), hn::Vec<Words>{_mm512_shuffle_f64x2(x.raw, y.raw, 0x88)});
      b = hn::BitCast(Tag(), hn::Vec<Words>{_mm512_shuffle_f64x2(x.raw, y.raw, 0xdd)});
#else
      static_assert(2 * Unit == bytes);
      a = hn::BitCast(Tag(), hn::ConcatLowerLower(Words(), y, x));
      b = hn::BitCast(Tag(), hn::ConcatUpperUpper(Words(), y, x));
#endif
    }
  }
};

#endif

/// (-sign, sign) in every place, so that `x.swapped() * turn` is sign i x.
template <class P>
HWY_INLINE P quarter_turn(typename P::Real sign) {
  const typename P::Real pair[] = {-sign, sign};
  return P::repeat(pair);
}

/// Ask for the vectors at `Count` offsets to come to the first-level cache.
template <int Count, class T>
HWY_INLINE void prefetch_to_read(const T* site, const Index* offsets) {
#pragma GCC unroll 32
  for (int k = 0; k < Count; ++k) __builtin_prefetch(site + offsets[k]);
}

template <int Count, class T>
HWY_INLINE void prefetch_to_write(T* site, const Index* offsets) {
#pragma GCC unroll 32
  for (int k = 0; k < Count; ++k) {
#if HWY_ARCH_X86_64
    // Highway's targets do not allow the compiler this instruction, though every x86-64 takes it.
    asm volatile("prefetchw (%0,%1,%c2)" : : "r"(site), "r"(offsets[k]), "i"(sizeof(T)));
#else
    __builtin_prefetch(site + offsets[k], 1);
#endif
  }
}

/// The complex product.
template <class P>
HWY_INLINE P product(P x, P y) {
  return x.times(y.real_parts(), y.imaginary_parts());
}

/// Of a pack and the one complex number at `factor`.
template <class P>
HWY_INLINE P times_number(P x, const typename P::Real* factor) {
  return x.times(P::splat(factor[0]), P::splat(factor[1]));
}

}  // namespace yoke::fft::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
