#pragma once

// Run-time dispatch for Highway code. Unlike Highway's own, it takes templates.

#include <hwy/targets.h>

#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

namespace yoke {

/// Highway's bits for the instruction sets to choose from. Tests narrow them.
[[gnu::visibility("default")]] inline std::int64_t& usable_targets() {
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

/// The results of all the versions that this CPU can run, the best first.
template <class Result>
std::vector<Result> call_each_version(Result (*baseline)(),
                                      std::type_identity_t<Result> (*avx512)(),
                                      std::type_identity_t<Result> (*avx2)(),
                                      std::type_identity_t<Result> (*sse4)(),
                                      std::type_identity_t<Result> (*neon)()) {
  const std::pair<std::int64_t, Result (*)()> versions[] = {
      {HWY_AVX3, avx512}, {HWY_AVX2, avx2}, {HWY_SSE4, sse4}, {HWY_NEON, neon}};
  std::vector<Result> results;
  for (const auto& [target, version] : versions) {
    if (version != nullptr && version != baseline && (usable_targets() & target) != 0)
      results.push_back(version());
  }
  results.push_back(baseline());
  return results;
}

inline const char* target_name(std::int64_t target, int lanes) {
  return lanes == 1 ? "scalar" : target == HWY_AVX3 ? "AVX-512" : hwy::TargetName(target);
}

}  // namespace yoke

#define YOKE_VERSIONS_OF(function)                                                      \
  &HWY_STATIC_DISPATCH(function), HWY_CHOOSE_AVX3(function), HWY_CHOOSE_AVX2(function), \
      HWY_CHOOSE_SSE4(function), HWY_CHOOSE_NEON(function)
#define YOKE_BEST_VERSION(function) ::yoke::best_version(YOKE_VERSIONS_OF(function))
#define YOKE_CALL_EACH_VERSION(function) ::yoke::call_each_version(YOKE_VERSIONS_OF(function))
