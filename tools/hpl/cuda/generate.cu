// Kernels that generate the matrix: into memory, or for a product.

#include "device/cuda/status.hpp"
#include "device/cuda/warp.cuh"
#include "hpl/cuda/launch.hpp"
#include "hpl/sequence.hpp"

namespace yoke::hpl::cuda {
namespace {

using yoke::cuda::lane;
using yoke::cuda::warp;
using yoke::cuda::warp_size;
using yoke::cuda::whole_warp;

constexpr int threads = 256;
constexpr Index rows_per_thread = 512;  // enough to pay for the jump to the first
constexpr int rows_per_warp = 8;        // which share each load of x

/// The sequence runs down the columns, so a thread goes down one, and a warp writes along a row.
template <class T>
__global__ void __launch_bounds__(threads) generate(Origin origin, MatrixView<T> block) {
  const Index j = Index{blockIdx.x} * threads + threadIdx.x;
  if (j >= block.cols) return;
  constexpr Jump next_row = Jump::by(1);
  const Range rows = even_part(block.rows, gridDim.y, blockIdx.y);
  const Index diagonal = origin.column + j - origin.row;
  std::uint64_t state = state_at(origin.n, origin.row + rows.begin, origin.column + j);
  for (Index i = rows.begin; i < rows.end; ++i, state = next_row(state)) {
    block(i, j) = static_cast<T>(value_of(state) + (i == diagonal ? origin.shift : 0));
  }
}

/// Each lane takes every 32nd column of its warp's rows.
__global__ void __launch_bounds__(threads)
    multiply_generated(Origin origin, Index rows, const double* x, double* y) {
  const Index first = (Index{blockIdx.x} * (threads / warp_size) + warp()) * rows_per_warp;
  if (first >= rows) return;
  constexpr Jump next_row = Jump::by(1);
  const Jump next_columns = Jump::by(warp_size * origin.n);
  double sums[rows_per_warp]{};
  std::uint64_t top = state_at(origin.n, origin.row + first, lane());
  for (Index j = lane(); j < origin.n; j += warp_size, top = next_columns(top)) {
    const double unknown = x[j];
    std::uint64_t state = top;
#pragma unroll
    for (double& sum : sums) {
      sum += value_of(state) * unknown;
      state = next_row(state);
    }
  }
#pragma unroll
  for (int r = 0; r < rows_per_warp; ++r) {
    for (int distance = warp_size / 2; distance > 0; distance /= 2) {
      sums[r] += __shfl_xor_sync(whole_warp, sums[r], distance);
    }
    if (lane() == 0 && first + r < rows) {
      y[first + r] = sums[r] + origin.shift * x[origin.row + first + r];
    }
  }
}

}  // namespace

template <class T>
void launch_generate(cudaStream_t stream, Origin origin, MatrixView<T> block) {
  const dim3 grid(ceil_div(block.cols, threads), ceil_div(block.rows, rows_per_thread));
  generate<<<grid, threads, 0, stream>>>(origin, block);
  yoke::cuda::check(cudaGetLastError(), "launch the generator");
}

template void launch_generate(cudaStream_t, Origin, MatrixView<float>);
template void launch_generate(cudaStream_t, Origin, MatrixView<double>);

void launch_multiply_generated(cudaStream_t stream, Origin origin, Index rows, const double* x,
                               double* y) {
  const auto blocks =
      static_cast<unsigned>(ceil_div(rows, Index{threads / warp_size} * rows_per_warp));
  multiply_generated<<<blocks, threads, 0, stream>>>(origin, rows, x, y);
  yoke::cuda::check(cudaGetLastError(), "launch the product in FP64");
}

}  // namespace yoke::hpl::cuda
