#pragma once

// Programmatic dependent launch. From sm_90 on, a kernel may start while the one before it on the
// stream still runs. That hides its launch, and its reads of what no kernel writes.

#include <cuda_runtime.h>

#include "device/cuda/status.hpp"

namespace yoke::cuda {

/// In a kernel that is launched early, some thread must call this, and each must before it touches
/// anything that changes. It also lets the next kernel start.
__device__ __forceinline__ void await_earlier_kernels() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;\ngriddepcontrol.launch_dependents;" ::: "memory");
#endif
}

struct Grid {
  dim3 blocks;
  dim3 threads;
  std::size_t shared_bytes = 0;
};

template <class... Parameters, class... Arguments>
void launch_early(const char* purpose, void (*kernel)(Parameters...), Grid grid,
                  cudaStream_t stream, const Arguments&... arguments) {
  // Code for an older GPU does not wait, even on a newer one. Graphs take such launches from 12.3.
  cudaFuncAttributes compiled{};
  check(cudaFuncGetAttributes(&compiled, kernel), purpose);
  cudaLaunchAttribute early{};
  early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early.val.programmaticStreamSerializationAllowed = 1;
  const bool can_wait = compiled.ptxVersion >= 90 && CUDART_VERSION >= 12030;
  const cudaLaunchConfig_t launch{grid.blocks, grid.threads, grid.shared_bytes,
                                  stream,      &early,       can_wait ? 1U : 0U};
  check(cudaLaunchKernelEx(&launch, kernel, arguments...), purpose);
}

}  // namespace yoke::cuda
