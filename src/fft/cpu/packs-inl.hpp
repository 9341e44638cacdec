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

HWY_BEFORE_NAMESPACE();
namespace yoke::fft::cpu::HWY_NAMESPACE {

/// One complex number: for the ends of loops, and for processors without vectors.
template <class T>
struct ScalarPack {
  using Real = T;
  static constexpr int width = 1;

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

template <class T>
struct Pack {
  using Real = T;
  using Tag = hn::ScalableTag<T>;
  using Words = hn::Repartition<double, Tag>;
  static constexpr int bytes = hn::MaxLanes(Tag()) * sizeof(T);
  static constexpr int width = bytes / (2 * sizeof(T));

  hn::Vec<Tag> v;

  static HWY_INLINE Pack load(const T* from) { return {hn::LoadU(Tag(), from)}; }
  static HWY_INLINE Pack splat(T value) { return {hn::Set(Tag(), value)}; }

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

  HWY_INLINE Pack operator+(Pack b) const { return {hn::Add(v, b.v)}; }
  HWY_INLINE Pack operator-(Pack b) const { return {hn::Sub(v, b.v)}; }
  HWY_INLINE Pack operator*(Pack b) const { return {hn::Mul(v, b.v)}; }
  HWY_INLINE Pack plus_product(Pack a, Pack b) const { return {hn::MulAdd(a.v, b.v, v)}; }
  HWY_INLINE Pack minus_product(Pack a, Pack b) const { return {hn::NegMulAdd(a.v, b.v, v)}; }

  HWY_INLINE Pack swapped() const { return {hn::Reverse2(Tag(), v)}; }
  HWY_INLINE Pack real_parts() const { return {hn::DupEven(v)}; }
  HWY_INLINE Pack imaginary_parts() const { return {hn::DupOdd(v)}; }
  HWY_INLINE Pack reversed() const { return Pack{hn::Reverse(Tag(), v)}.swapped(); }

 private:
  /// In units of `Unit` bytes, exchanges the odd ones of `a` with the even ones of `b`.
  template <int Unit>
  static HWY_INLINE void exchange(hn::Vec<Tag>& a, hn::Vec<Tag>& b) {
    const auto x = hn::BitCast(Words(), a);
    const auto y = hn::BitCast(Words(), b);
    if constexpr (Unit == sizeof(double)) {
      a = hn::BitCast(Tag(), hn::InterleaveLower(Words(), x, y));
      b = hn::BitCast(Tag(), hn::InterleaveUpper(Words(), x, y));
    } else if constexpr (2 * Unit == bytes) {
      a = hn::BitCast(Tag(), hn::ConcatLowerLower(Words(), y, x));
      b = hn::BitCast(Tag(), hn::ConcatUpperUpper(Words(), y, x));
    } else {
      static_assert(Unit == 16);
      a = hn::BitCast(Tag(), hn::OddEvenBlocks(hn::SwapAdjacentBlocks(y), x));
      b = hn::BitCast(Tag(), hn::OddEvenBlocks(y, hn::SwapAdjacentBlocks(x)));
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

/// A complex factor in the form that multiplies in three instructions.
template <class P>
struct Factor {
  P real;       ///< (re, re)
  P imaginary;  ///< (-im, im)

  static HWY_INLINE Factor of(P w) {
    return {w.real_parts(), w.imaginary_parts() * quarter_turn<P>(1)};
  }
  HWY_INLINE P times(P x) const { return (x * real).plus_product(x.swapped(), imaginary); }
};

}  // namespace yoke::fft::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
