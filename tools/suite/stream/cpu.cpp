#include "suite/stream/cpu.hpp"

#include "core/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "suite/stream/cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// after highway.h
#include "suite/store-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace yoke::suite::stream::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using suite::HWY_NAMESPACE::store_to;

template <class T>
void combine(T* result, T factor, const T* a, const T* b, Index count, bool bypasses_cache) {
  constexpr hn::ScalableTag<T> reals;
  constexpr Index lanes = hn::MaxLanes(reals);
  const auto factors = hn::Set(reals, factor);
  for (Index k = 0; k < count; k += lanes) {
    const auto addends = b != nullptr ? hn::Load(reals, b + k) : hn::Zero(reals);
    store_to(result + k, hn::MulAdd(factors, hn::Load(reals, a + k), addends), bypasses_cache);
  }
  hwy::FlushStream();
}

}  // namespace
}  // namespace yoke::suite::stream::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace yoke::suite::stream {

template <class T>
void combine(T* result, T factor, const T* a, const T* b, Index count, bool bypasses_cache) {
  YOKE_BEST_VERSION(combine<T>)(result, factor, a, b, count, bypasses_cache);
}

template void combine(float*, float, const float*, const float*, Index, bool);
template void combine(double*, double, const double*, const double*, Index, bool);

}  // namespace yoke::suite::stream
#endif
