#pragma once

/// These mark functions that both the host and a GPU's kernels run. The second keeps one copy of a
/// function that a recursion would multiply.
#ifdef __CUDACC__
#define YOKE_HOST_DEVICE __host__ __device__ __forceinline__
#define YOKE_HOST_DEVICE_OUTLINED __host__ __device__ __noinline__
#else
#define YOKE_HOST_DEVICE inline
#define YOKE_HOST_DEVICE_OUTLINED [[gnu::noinline]]
#endif
