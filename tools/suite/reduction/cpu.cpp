#include "suite/reduction/cpu.hpp"

#include "core/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "suite/reduction/cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace yoke::suite::reduction::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Reads four quarters at once: a core keeps more lines in flight for several streams than for one.
template <class T>
T sum(const T* values, Index count) {
  constexpr hn::ScalableTag<T> reals;
  constexpr Index lanes = hn::MaxLanes(reals);
  constexpr int streams = 4;
  const Index quarter = round_down(count / streams, lanes);
  hn::Vec<decltype(reals)> sums[streams];
  for (auto& each : sums) each = hn::Zero(reals);
  for (Index k = 0; k < quarter; k += lanes) {
    for (int s = 0; s < streams; ++s) {
      sums[s] = hn::Add(sums[s], hn::LoadU(reals, values + s * quarter + k));
    }
  }
  T total = 0;
  for (const auto& each : sums) total += hn::GetLane(hn::SumOfLanes(reals, each));
  for (Index k = streams * quarter; k < count; ++k) total += values[k];
  return total;
}

}  // namespace
}  // namespace yoke::suite::reduction::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace yoke::suite::reduction {

template <class T>
T sum(const T* values, Index count) {
  return YOKE_BEST_VERSION(sum<T>)(values, count);
}

template float sum(const float*, Index);
template double sum(const double*, Index);

}  // namespace yoke::suite::reduction
#endif
