#pragma once

#include "device/cuda/early_launch.cuh"
#include "sparse/transpose/cuda/launch.hpp"

namespace yoke::transpose::cuda {

using yoke::cuda::await_earlier_kernels;

/// A matrix of a few million entries takes little longer than the launches, so each kernel is
/// launched early.
template <class... Parameters, class... Arguments>
void launch(const char* purpose, void (*kernel)(Parameters...), dim3 blocks, dim3 threads,
            int shared_bytes, cudaStream_t stream, const Arguments&... arguments) {
  if (shared_bytes > 32 << 10) {  // Without this a kernel may have 48 KiB, with its static memory.
    yoke::cuda::check(
        cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes),
        purpose);
  }
  yoke::cuda::launch_early(purpose, kernel,
                           {blocks, threads, static_cast<std::size_t>(shared_bytes)}, stream,
                           arguments...);
}

}  // namespace yoke::transpose::cuda
