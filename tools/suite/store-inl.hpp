// Compiled once for each of Highway's targets.

#if defined(YOKE_SUITE_STORE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef YOKE_SUITE_STORE_INL
#undef YOKE_SUITE_STORE_INL
#else
#define YOKE_SUITE_STORE_INL
#endif

#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace yoke::suite::HWY_NAMESPACE {

/// Prefetches for a loop that does too much work per cache line to keep enough loads in flight. A
/// prefetch past the end of an array is harmless.
HWY_INLINE void prefetch_beyond(const void* place) {
  hwy::Prefetch(static_cast<const char*>(place) + 4096);
}

/// To an aligned address. An ordinary store first reads the line that it is about to overwrite; one
/// that bypasses the cache does not, and needs `hwy::FlushStream` before another thread reads it.
template <class Vector, class T>
HWY_INLINE void store_to(T* target, Vector vector, bool bypasses_cache) {
  constexpr hwy::HWY_NAMESPACE::ScalableTag<T> reals;
  if (bypasses_cache) {
    hwy::HWY_NAMESPACE::Stream(vector, reals, target);
  } else {
    hwy::HWY_NAMESPACE::Store(vector, reals, target);
  }
}

}  // namespace yoke::suite::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
