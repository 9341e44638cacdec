#pragma once

// Run-time dispatch for Highway code. Unlike Highway's own, it takes templates.

#include <hwy/targets.h>

#include <cstdint>
#include <type_traits>

namespace yoke {

/// Highway's bits for the instruction sets to choose from. Tests narrow them.
inline std::int64_t& usable_targets() {
  static std::int64_t targets = hwy::SupportedTargets();
  return targets;
}

/// One that was not compiled is null.
template <class Function>
Function* best_version(Function* baseline, std::type_identity_t<Function>* avx512,
                       std::type_identity_t<Function>* avx2, std::type_identity_t<Function>* sse4,
                       std::type_identity_t<Function>* neon) {
  const auto usable = [](Function* version, std::int64_t target) {
    return version != nullptr && (usable_targets() & target) != 0;
  };
  if (usable(avx512, HWY_AVX3)) return avx512;
  if (usable(avx2, HWY_AVX2)) return avx2;
  if (usable(sse4, HWY_SSE4)) return sse4;
  return usable(neon, HWY_NEON) ? neon : baseline;
}

}  // namespace yoke

#define YOKE_BEST_VERSION(function)                                               \
  ::yoke::best_version(&HWY_STATIC_DISPATCH(function), HWY_CHOOSE_AVX3(function), \
                       HWY_CHOOSE_AVX2(function), HWY_CHOOSE_SSE4(function),      \
                       HWY_CHOOSE_NEON(function))
