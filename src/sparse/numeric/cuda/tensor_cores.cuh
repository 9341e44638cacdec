#pragma once

// The FP64 tensor cores. Lane 4 g + t has A's entries (g, t) and (g + 8, t), B's entry (t, g), and
// the sums in columns 2 t and 2 t + 1 of rows g and g + 8.

namespace yoke::sparse::cuda {

#if __CUDA_ARCH__ >= 800
inline constexpr bool has_tensor_cores = true;

/// A warp adds a 16 x 4 by 4 x 8 product. Each lane gives its entries of A's upper and lower halves
/// and of B, and has two sums in each half.
__device__ __forceinline__ void multiply_16x8x4(double* upper, double* lower, double a_upper,
                                                double a_lower, double b) {
#if __CUDA_ARCH__ >= 900
  asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, "
      "{%0,%1,%2,%3};"
      : "+d"(upper[0]), "+d"(upper[1]), "+d"(lower[0]), "+d"(lower[1])
      : "d"(a_upper), "d"(a_lower), "d"(b));
#else
  asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%4}, {%6}, {%0,%1};"
      "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%2,%3}, {%5}, {%6}, {%2,%3};"
      : "+d"(upper[0]), "+d"(upper[1]), "+d"(lower[0]), "+d"(lower[1])
      : "d"(a_upper), "d"(a_lower), "d"(b));
#endif
}
#else
inline constexpr bool has_tensor_cores = false;
#endif

}  // namespace yoke::sparse::cuda
