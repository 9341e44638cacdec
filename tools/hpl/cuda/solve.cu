// Forward substitution in floats, with a small triangle and very many right-hand sides.

#include "device/cuda/status.hpp"
#include "hpl/cuda/launch.hpp"
#include "hpl/cuda/triangle.cuh"

namespace yoke::hpl::cuda {
namespace {

constexpr int threads = 128;
constexpr int order = largest_lower_triangle;

__global__ void __launch_bounds__(threads)
    solve_lower(MatrixView<const float> t, bool has_unit_diagonal, MatrixView<float> b) {
  __shared__ SharedTriangle<order> lower;
#pragma unroll 8
  for (int at = static_cast<int>(threadIdx.x); at < order * order; at += threads) {
    const int i = at % order;
    const int k = at / order;
    const float entry = i >= k && i < t.rows ? t(i, k) : static_cast<float>(i == k);
    lower.columns[k][i] = entry;
    if (i == k) lower.reciprocals[k] = has_unit_diagonal ? 1 : 1 / entry;
  }
  __syncthreads();
  const Index j = Index{blockIdx.x} * threads + threadIdx.x;
  if (j < b.cols) lower.solve(b.data + j, b.stride, static_cast<int>(b.rows));
}

}  // namespace

void launch_solve_lower(cudaStream_t stream, MatrixView<const float> t, bool has_unit_diagonal,
                        MatrixView<float> b) {
  const auto blocks = static_cast<unsigned>(ceil_div(b.cols, threads));
  solve_lower<<<blocks, threads, 0, stream>>>(t, has_unit_diagonal, b);
  yoke::cuda::check(cudaGetLastError(), "launch a triangular solve");
}

}  // namespace yoke::hpl::cuda
