// A strip of any scalar, factored by one block in global memory, which the L2 cache holds.

#include "dense/cuda/launch.hpp"
#include "dense/cuda/scalar.cuh"
#include "device/cuda/status.hpp"
#include "device/cuda/warp.cuh"

namespace yoke::lu::cuda {
namespace {

using yoke::cuda::lane;
using yoke::cuda::warp;
using yoke::cuda::warp_size;
using yoke::cuda::whole_warp;

constexpr int threads = 512;
constexpr int width = plain_strip_width;

/// The first row with the greatest size so far. A NaN never wins.
struct Candidate {
  double size;
  int row;

  __device__ void consider(double other_size, int other_row) {
    if (other_size > size || (other_size == size && other_row < row))
      *this = {other_size, other_row};
  }

  __device__ void reduce_over_warp() {
    for (int distance = warp_size / 2; distance > 0; distance /= 2) {
      consider(__shfl_xor_sync(whole_warp, size, distance),
               __shfl_xor_sync(whole_warp, row, distance));
    }
  }
};

/// Every thread gets the block's best row. Two calls need a barrier between them.
__device__ int best_row(Candidate own) {
  __shared__ Candidate of_warps[threads / warp_size];
  own.reduce_over_warp();
  if (lane() == 0) of_warps[warp()] = own;
  __syncthreads();
  own = of_warps[lane() % (threads / warp_size)];
  own.reduce_over_warp();
  return own.row;
}

/// Divides column k by its pivot, updates the columns up to `end`, and returns this thread's
/// candidate for the next pivot. `u` is the pivot's row, from the pivot on.
template <class E>
__device__ Candidate eliminate(MatrixView<E> a, int k, int end, const E* u) {
  Candidate next{-1, k + 1};
  const bool is_zero = pivot_size(u[0]) == 0;
  for (int i = k + 1 + static_cast<int>(threadIdx.x); i < a.rows; i += threads) {
    E* const entries = a.data + k * a.stride + i;
    E row[width];
#pragma unroll
    for (int j = 0; j < width; ++j) row[j] = k + j < end ? entries[j * a.stride] : E{};
    const E multiplier = is_zero ? row[0] : row[0] / u[0];
    entries[0] = multiplier;
#pragma unroll
    for (int j = 1; j < width; ++j) {
      if (k + j < end) entries[j * a.stride] = row[j] = row[j] - multiplier * u[j];
    }
    next.consider(pivot_size(row[1]), i);
  }
  return next;
}

template <class E>
__global__ void __launch_bounds__(threads) factor_plain_strip(BasicStrip<E> strip) {
  __shared__ E u[width];
  const MatrixView<E> a = strip.panel;
  const int thread = static_cast<int>(threadIdx.x);
  const int begin = static_cast<int>(strip.columns.begin);
  const int end = static_cast<int>(strip.columns.end);

  Candidate candidate{-1, begin};
  for (int i = begin + thread; i < a.rows; i += threads)
    candidate.consider(pivot_size(a(i, begin)), i);
  for (int k = begin; k < end; ++k) {
    const int pivot = best_row(candidate);
    if (thread == 0) strip.pivots[k] = static_cast<int>(strip.first_row) + pivot;
    for (int j = thread; j < a.cols; j += threads) {
      exchange(a(k, j), a(pivot, j));
      if (j >= k && j < end) u[j - k] = a(k, j);
    }
    __syncthreads();
    candidate = eliminate(a, k, end, u);
  }
  __syncthreads();

  // U12 = inverse(L11) A12
  for (Index j = end + thread; j < strip.solve_end; j += threads) {
    for (int i = begin + 1; i < end; ++i) {
      E entry = a(i, j);
      for (int k = begin; k < i; ++k) entry = entry - a(i, k) * a(k, j);
      a(i, j) = entry;
    }
  }
}

}  // namespace

template <class T>
void launch_factor_plain_strip(cudaStream_t stream, const BasicStrip<T>& strip) {
  factor_plain_strip<Entry<T>><<<1, threads, 0, stream>>>(
      {entries_of(strip.panel), strip.columns, strip.solve_end, strip.pivots, strip.first_row});
  yoke::cuda::check(cudaGetLastError(), "launch the factorization of a strip");
}

template void launch_factor_plain_strip(cudaStream_t, const BasicStrip<float>&);
template void launch_factor_plain_strip(cudaStream_t, const BasicStrip<ComplexFloat>&);
template void launch_factor_plain_strip(cudaStream_t, const BasicStrip<Complex>&);

}  // namespace yoke::lu::cuda
