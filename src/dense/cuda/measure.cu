// The maxima and the sums of a scaled matrix's rows and columns, in one pass.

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

// A warp takes a tile. Each lane keeps the norms of a few columns, and the warp reduces each row's.
constexpr int warps = 4;
constexpr int columns_per_lane = 8;
constexpr int tile_columns = warp_size * columns_per_lane;
constexpr int tile_rows = 32;

struct Norms {
  double maximum = 0;
  double sum = 0;

  __device__ void add(double other_maximum, double other_sum) {
    maximum = fmax(maximum, other_maximum);
    sum += other_sum;
  }

  /// Numbers that are not negative are ordered as their bits are.
  __device__ void merge_into(LineNorms lines, Index k) const {
    using Bits = unsigned long long;
    atomicMax(reinterpret_cast<Bits*>(lines.maxima + k),
              static_cast<Bits>(__double_as_longlong(maximum)));
    atomicAdd(lines.sums + k, sum);
  }
};

template <class E>
__global__ void __launch_bounds__(warps* warp_size)
    measure(MatrixView<const E> a, LineNorms rows, LineNorms cols) {
  const Index tile = Index{blockIdx.x} * warps + warp();
  const Index tiles_across = ceil_div(a.cols, tile_columns);
  const Index top = tile / tiles_across * tile_rows;
  const Index left = tile % tiles_across * tile_columns + lane();
  if (top >= a.rows) return;
  const auto column = [&](int k) { return left + Index{k} * warp_size; };

  double scaling[columns_per_lane];
  Norms of_columns[columns_per_lane];
#pragma unroll
  for (int k = 0; k < columns_per_lane; ++k) {
    scaling[k] = column(k) < a.cols ? cols.scaling[column(k)] : 0;
  }
  for (Index i = top; i < top + tile_rows && i < a.rows; ++i) {
    const double scale = rows.scaling[i];
    E entries[columns_per_lane];
#pragma unroll
    for (int k = 0; k < columns_per_lane; ++k) {
      entries[k] = column(k) < a.cols ? a.data[i * a.stride + column(k)] : E{};
    }
    Norms of_row;
#pragma unroll
    for (int k = 0; k < columns_per_lane; ++k) {
      const double entry = scale * magnitude(entries[k]) * scaling[k];
      of_row.add(entry, entry);
      of_columns[k].add(entry, entry);
    }
    for (int distance = warp_size / 2; distance > 0; distance /= 2) {
      of_row.add(__shfl_xor_sync(whole_warp, of_row.maximum, distance),
                 __shfl_xor_sync(whole_warp, of_row.sum, distance));
    }
    if (lane() == 0) of_row.merge_into(rows, i);
  }
#pragma unroll
  for (int k = 0; k < columns_per_lane; ++k) {
    if (column(k) < a.cols) of_columns[k].merge_into(cols, column(k));
  }
}

}  // namespace

template <class T>
void launch_measure(cudaStream_t stream, ConstView<T> a, LineNorms rows, LineNorms cols) {
  const Index tiles = ceil_div(a.rows, tile_rows) * ceil_div(a.cols, tile_columns);
  measure<<<static_cast<unsigned>(ceil_div(tiles, warps)), warps * warp_size, 0, stream>>>(
      entries_of(a), rows, cols);
  yoke::cuda::check(cudaGetLastError(), "launch the norms of a matrix");
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define YOKE_INSTANTIATE(T) \
  template void launch_measure<T>(cudaStream_t, ConstView<T>, LineNorms, LineNorms);
// NOLINTEND(bugprone-macro-parentheses)
YOKE_FOR_EACH_BLAS_SCALAR(YOKE_INSTANTIATE)
#undef YOKE_INSTANTIATE

}  // namespace yoke::lu::cuda
