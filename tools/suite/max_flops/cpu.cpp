#include "suite/max_flops/cpu.hpp"

#include <utility>

#include "core/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "suite/max_flops/cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace yoke::suite::max_flops::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <Step step, class Vector>
HWY_INLINE Vector advance(Vector s, Vector a, Vector b) {
  if constexpr (step == Step::add) {
    return hn::Add(s, b);
  } else if constexpr (step == Step::multiply) {
    return hn::Mul(hn::Mul(s, a), a);
  } else if constexpr (step == Step::multiply_add) {
    return hn::MulAdd(s, a, b);
  } else if constexpr (step == Step::both) {
    return hn::Mul(hn::MulAdd(s, a, b), a);
  } else {
    return hn::Add(hn::RotateRight<25>(s), hn::Xor(s, a));
  }
}

/// A lane is a work-item of the shared kernels.
template <class T, Step step, int chains>
void iterate(T* sums, Range items, T a, T b, int rounds) {
  constexpr hn::ScalableTag<T> values;
  constexpr Index lanes = hn::MaxLanes(values);
  using Vector = hn::Vec<decltype(values)>;
  const Vector as = hn::Set(values, a);
  const Vector bs = hn::Set(values, b);
  T starts[2 * distinct_starts + chains];
  for (int k = 0; k < std::ssize(starts); ++k) starts[k] = static_cast<T>(start_of(k));

  for (Index item = items.begin; item < items.end; item += lanes) {
    Vector s[chains];
#pragma GCC unroll 16
    for (int c = 0; c < chains; ++c) s[c] = hn::LoadU(values, starts + item % distinct_starts + c);
    for (int k = 0; k < rounds * (steps_per_round / chains); ++k) {
#pragma GCC unroll 16
      for (int c = 0; c < chains; ++c) s[c] = advance<step>(s[c], as, bs);
    }
#pragma GCC unroll 16
    for (int c = 1; c < chains; ++c) s[0] = hn::Add(s[0], s[c]);
    hn::StoreU(s[0], values, sums + item);
  }
}

template <class T, std::size_t... k>
Iterate<T>* loop_among(std::size_t variant, std::index_sequence<k...> /*all*/) {
  return std::array{iterate<T, variants[k].step, variants[k].chains>...}.at(variant);
}

template <class T>
Iterate<T>* loop_for(std::size_t variant) {
  if constexpr (std::is_integral_v<T>) {
    return iterate<T, mixing.step, mixing.chains>;
  } else {
    return loop_among<T>(variant, std::make_index_sequence<variants.size()>());
  }
}

}  // namespace
}  // namespace yoke::suite::max_flops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace yoke::suite::max_flops {

template <class T>
Iterate<T>* loop_for(std::size_t variant) {
  return YOKE_BEST_VERSION(loop_for<T>)(variant);
}

template Iterate<float>* loop_for(std::size_t);
template Iterate<double>* loop_for(std::size_t);
template Iterate<std::uint32_t>* loop_for(std::size_t);

}  // namespace yoke::suite::max_flops
#endif
