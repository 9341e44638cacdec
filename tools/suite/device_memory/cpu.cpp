#include "suite/device_memory/cpu.hpp"

#include "core/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "suite/device_memory/cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// after highway.h
#include "suite/store-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace yoke::suite::device_memory::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using suite::HWY_NAMESPACE::store_to;

void write_counts(float* values, Range range, bool bypasses_cache) {
  constexpr hn::ScalableTag<float> reals;
  constexpr Index lanes = hn::MaxLanes(reals);
  const auto steps = hn::Iota(reals, 0);
  for (Index k = range.begin; k < range.end; k += lanes) {
    store_to(values + k, hn::Add(hn::Set(reals, count_at(k)), steps), bypasses_cache);
  }
  hwy::FlushStream();
}

}  // namespace
}  // namespace yoke::suite::device_memory::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace yoke::suite::device_memory {

void write_counts(float* values, Range range, bool bypasses_cache) {
  YOKE_BEST_VERSION(write_counts)(values, range, bypasses_cache);
}

}  // namespace yoke::suite::device_memory
#endif
