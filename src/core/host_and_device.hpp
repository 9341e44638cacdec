#pragma once

/// These mark functions that both the host and a GPU's kernels run. The second keeps one copy of a
/// function that a recursion would multiply.
#ifdef __CUDACC__
#define YOKE_PORTABLE __host__ __device__ __forceinline__
#define YOKE_PORTABLE_OUTLINED __host__ __device__ __noinline__
#else
#define YOKE_PORTABLE inline
#define YOKE_PORTABLE_OUTLINED [[gnu::noinline]]
#endif
