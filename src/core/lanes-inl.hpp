// Vectors of real or complex numbers, with one interface. A source that Highway compiles for each
// instruction set includes this after highway.h.

#if defined(YOKE_CORE_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef YOKE_CORE_LANES_INL
#undef YOKE_CORE_LANES_INL
#else
#define YOKE_CORE_LANES_INL
#endif

#include <hwy/highway.h>

#include "core/arithmetic.hpp"
#include "core/scalar.hpp"

HWY_BEFORE_NAMESPACE();
namespace yoke::blas::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// AVX-512 and 64-bit NEON have 32 vector registers, and the others at least 16.
inline constexpr bool has_32_registers =
    HWY_TARGET == HWY_AVX3 || (HWY_TARGET == HWY_NEON && HWY_ARCH_ARM_A64);

/// Up to `Limit` numbers.
template <class T, int Limit = 64 / sizeof(Real<T>)>
struct Lanes {
  static constexpr hn::CappedTag<T, Limit> tag{};
  static constexpr Index count = hn::MaxLanes(tag);

  hn::Vec<decltype(tag)> all;

  static HWY_INLINE Lanes zero() { return {hn::Zero(tag)}; }
  static HWY_INLINE Lanes load(const T* from) { return {hn::LoadU(tag, from)}; }
  HWY_INLINE void store(T* to) const { hn::StoreU(all, tag, to); }
  [[nodiscard]] HWY_INLINE T sum() const { return hn::GetLane(hn::SumOfLanes(tag, all)); }
  [[nodiscard]] HWY_INLINE Lanes conjugated() const { return *this; }
  [[nodiscard]] HWY_INLINE Lanes times(T b) const { return {hn::Mul(all, hn::Set(tag, b))}; }

  HWY_INLINE void add_product(Lanes a, Lanes b) { all = hn::MulAdd(a.all, b.all, all); }
  HWY_INLINE void add_product(Lanes a, T b) { add_product(a, {hn::Set(tag, b)}); }
};

/// In registers, the real and the imaginary parts are apart.
template <class R, int Limit>
struct Lanes<std::complex<R>, Limit> {
  using T = std::complex<R>;

  static constexpr hn::CappedTag<R, Limit> tag{};
  static constexpr Index count = hn::MaxLanes(tag);

  hn::Vec<decltype(tag)> re;
  hn::Vec<decltype(tag)> im;

  static HWY_INLINE Lanes zero() { return {hn::Zero(tag), hn::Zero(tag)}; }
  static HWY_INLINE Lanes load(const T* from) {
    Lanes lanes = zero();
    hn::LoadInterleaved2(tag, reinterpret_cast<const R*>(from), lanes.re, lanes.im);
    return lanes;
  }
  HWY_INLINE void store(T* to) const {
    hn::StoreInterleaved2(re, im, tag, reinterpret_cast<R*>(to));
  }
  [[nodiscard]] HWY_INLINE T sum() const {
    return {hn::GetLane(hn::SumOfLanes(tag, re)), hn::GetLane(hn::SumOfLanes(tag, im))};
  }
  [[nodiscard]] HWY_INLINE Lanes conjugated() const { return {re, hn::Neg(im)}; }
  [[nodiscard]] HWY_INLINE Lanes times(T b) const {
    Lanes product = zero();
    product.add_product(*this, b);
    return product;
  }

  HWY_INLINE void add_product(Lanes a, Lanes b) {
    re = hn::NegMulAdd(a.im, b.im, hn::MulAdd(a.re, b.re, re));
    im = hn::MulAdd(a.re, b.im, hn::MulAdd(a.im, b.re, im));
  }
  HWY_INLINE void add_product(Lanes a, T b) {
    add_product(a, Lanes{hn::Set(tag, b.real()), hn::Set(tag, b.imag())});
  }
};

}  // namespace yoke::blas::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
