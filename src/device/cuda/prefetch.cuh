#pragma once

#include <cstdint>

namespace yoke::cuda {

/// One thread asks for a range of memory to be brought into the L2 cache, on GPUs that can do that
/// in one instruction. What is not read within microseconds is evicted, and then read twice.
__device__ inline void prefetch([[maybe_unused]] const void* memory,
                                [[maybe_unused]] std::int64_t bytes) {
#if __CUDA_ARCH__ >= 900
  const auto begin = reinterpret_cast<std::int64_t>(memory);
  const std::int64_t first = (begin + 15) / 16 * 16;
  const auto size = static_cast<int>((begin + bytes) / 16 * 16 - first);
  if (size > 0) asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(first), "r"(size));
#endif
}

}  // namespace yoke::cuda
