// LU of a strip without pivoting, by one block. It is only ever part of a panel's diagonal block.

#include "device/cuda/status.hpp"
#include "device/cuda/warp.cuh"
#include "hpl/cuda/launch.hpp"
#include "hpl/cuda/triangle.cuh"

namespace yoke::hpl::cuda {
namespace {

using yoke::cuda::lane;
using yoke::cuda::warp;
using yoke::cuda::whole_warp;

constexpr int threads = 512;
constexpr int width = unpivoted_strip_width;

using StripTriangle = SharedTriangle<width>;

/// For a warp, with a row in each lane. The identity pads a narrow strip.
__device__ void factor_top(MatrixView<float> top, StripTriangle& l, StripTriangle& u_transposed) {
  const int count = static_cast<int>(top.rows);
  float row[width];
#pragma unroll
  for (int j = 0; j < width; ++j) {
    row[j] = lane() < count && j < count ? top.data[j * top.stride + lane()] : lane() == j;
  }
#pragma unroll
  for (int k = 0; k < width; ++k) {
    const float reciprocal = 1 / __shfl_sync(whole_warp, row[k], k);
    const float multiplier = lane() > k ? row[k] * reciprocal : 0;
    if (lane() > k) row[k] = multiplier;
    if (lane() == k) u_transposed.reciprocals[k] = reciprocal;
#pragma unroll
    for (int j = k + 1; j < width; ++j) row[j] -= multiplier * __shfl_sync(whole_warp, row[j], k);
  }
  l.reciprocals[lane()] = 1;
#pragma unroll
  for (int j = 0; j < width; ++j) {
    l.columns[j][lane()] = u_transposed.columns[lane()][j] = row[j];
    if (lane() < count && j < count) top.data[j * top.stride + lane()] = row[j];
  }
}

__global__ void __launch_bounds__(threads) factor_unpivoted_strip(lu::BasicStrip<float> strip) {
  __shared__ StripTriangle l;
  __shared__ StripTriangle u_transposed;
  const MatrixView<float> a = strip.panel;
  const Range columns = strip.columns;
  if (warp() == 0) factor_top(a.block(columns, columns), l, u_transposed);
  __syncthreads();

  // U12 = inverse(L11) A12, a column for each thread, and L21 = A21 inverse(U11), a row for each.
  const Index right = strip.solve_end - columns.end;
  for (Index k = threadIdx.x; k < right + a.rows - columns.end; k += threads) {
    const bool is_column = k < right;
    float* const x = is_column ? a.at(columns.begin, columns.end + k)
                               : a.at(columns.end + k - right, columns.begin);
    (is_column ? l : u_transposed)
        .solve(x, is_column ? 1 : a.stride, static_cast<int>(columns.size()));
  }
}

}  // namespace

void launch_factor_unpivoted_strip(cudaStream_t stream, const lu::BasicStrip<float>& strip) {
  factor_unpivoted_strip<<<1, threads, 0, stream>>>(strip);
  yoke::cuda::check(cudaGetLastError(), "launch the factorization of a strip");
}

}  // namespace yoke::hpl::cuda
