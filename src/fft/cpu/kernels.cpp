#include "fft/cpu/kernels.hpp"

// The standard headers come first, so that no instruction set is in force for them.
#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <numeric>
#include <utility>

#include "fft/cpu/roots.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "fft/cpu/kernels.cpp"
#include <hwy/foreach_target.h>

#include "fft/cpu/kernels-inl.hpp"

namespace yoke::fft::cpu::HWY_NAMESPACE {
namespace {

InstructionSet this_instruction_set() {
  const char* const name = Pack<float>::width == 1  ? "scalar"
                           : HWY_TARGET == HWY_AVX3 ? "AVX-512"
                                                    : hwy::TargetName(HWY_TARGET);
  return {name, "fft (" + std::string(name) + ")", kernels_on<Pack<float>>,
          kernels_on<Pack<double>>};
}

}  // namespace
}  // namespace yoke::fft::cpu::HWY_NAMESPACE

#if HWY_ONCE
namespace yoke::fft::cpu {

const std::vector<InstructionSet>& instruction_sets() {
  // Highway's own dispatch knows only the best; tests and comparisons need each.
  using Make = InstructionSet (*)();
  static const std::vector<InstructionSet> supported = [] {
    const std::pair<std::int64_t, Make> compiled[] = {
        {HWY_AVX3, HWY_CHOOSE_AVX3(this_instruction_set)},
        {HWY_AVX2, HWY_CHOOSE_AVX2(this_instruction_set)},
        {HWY_SSE4, HWY_CHOOSE_SSE4(this_instruction_set)},
        {HWY_NEON, HWY_CHOOSE_NEON(this_instruction_set)}};
    std::vector<InstructionSet> sets;
    for (const auto& [target, make] : compiled) {
      const bool is_better = target < HWY_STATIC_TARGET && make != nullptr;
      if (is_better && (hwy::SupportedTargets() & target) != 0) sets.push_back(make());
    }
    sets.push_back(HWY_STATIC_DISPATCH(this_instruction_set)());
    return sets;
  }();
  return supported;
}

}  // namespace yoke::fft::cpu
#endif
