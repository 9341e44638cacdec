#pragma once

#include <gtest/gtest.h>

#include "core/simd.hpp"

namespace yoke::test {

/// Calls `check()` with each instruction set that this CPU has as the only one.
template <class Check>
void on_each_instruction_set(Check check) {
  for (const std::int64_t target : {HWY_AVX3, HWY_AVX2, HWY_SSE4, HWY_NEON, HWY_SCALAR}) {
    usable_targets() = hwy::SupportedTargets() & target;
    SCOPED_TRACE(hwy::TargetName(target));
    if (usable_targets() != 0 || target == HWY_SCALAR) check();
  }
  usable_targets() = hwy::SupportedTargets();
}

}  // namespace yoke::test
