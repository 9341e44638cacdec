// Forward substitution with a small unit lower triangle and many right-hand sides.

#include "dense/cuda/launch.hpp"
#include "device/cuda/status.hpp"
#include "device/cuda/warp.cuh"

namespace yoke::lu::cuda {
namespace {

using yoke::cuda::lane;
using yoke::cuda::warp;
using yoke::cuda::warp_size;
using yoke::cuda::whole_warp;

constexpr int warps = 4;
constexpr int threads = warps * warp_size;
constexpr int columns_per_warp = 4;  // one 32-byte sector of a row
constexpr int rows_per_lane = largest_lower_triangle / warp_size;
constexpr int batch = 8;  // columns of L whose loads are in flight together

/// Lane i holds rows i, i + 32, ... of its warp's columns, so a step is a shuffle and a
/// multiply-add, with no barrier. L comes through the cache, which all warps share.
using Unknowns = double[rows_per_lane][columns_per_warp];

/// Eliminates with columns `first` to `first + batch - 1` of L, whose rows are in x[group].
__device__ __forceinline__ void eliminate(Unknowns& x, ConstMatrix l, int group, int first) {
  double multipliers[batch][rows_per_lane];
#pragma unroll
  for (int k = 0; k < batch; ++k) {
#pragma unroll
    for (int g = group; g < rows_per_lane; ++g) {
      const int row = g * warp_size + lane();
      const bool below = row > first + k && row < l.rows;
      multipliers[k][g] = below ? __ldg(l.data + (first + k) * l.stride + row) : 0.0;
    }
  }
#pragma unroll
  for (int k = 0; k < batch; ++k) {
#pragma unroll
    for (int c = 0; c < columns_per_warp; ++c) {
      const double known = __shfl_sync(whole_warp, x[group][c], first + k);
#pragma unroll
      for (int g = group; g < rows_per_lane; ++g) x[g][c] -= multipliers[k][g] * known;
    }
  }
}

__global__ void __launch_bounds__(threads, 4) solve_unit_lower(ConstMatrix l, Matrix b) {
  const Index first_column = (Index{blockIdx.x} * warps + warp()) * columns_per_warp;
  if (first_column >= b.cols) return;

  Unknowns x;
  const auto for_each_entry = [&](auto visit) {
#pragma unroll
    for (int g = 0; g < rows_per_lane; ++g) {
#pragma unroll
      for (int c = 0; c < columns_per_warp; ++c) {
        const int row = g * warp_size + lane();
        visit(x[g][c], b.at(row, first_column + c), row < b.rows && first_column + c < b.cols);
      }
    }
  };

  for_each_entry(
      [](double& held, const double* entry, bool inside) { held = inside ? *entry : 0; });
#pragma unroll
  for (int group = 0; group < rows_per_lane; ++group) {
    const int end = min((group + 1) * warp_size, static_cast<int>(l.rows));
    for (int first = group * warp_size; first < end; first += batch) eliminate(x, l, group, first);
  }
  for_each_entry([](double held, double* entry, bool inside) {
    if (inside) *entry = held;
  });
}

}  // namespace

void launch_solve_unit_lower(cudaStream_t stream, ConstMatrix l, Matrix b) {
  const auto blocks = static_cast<unsigned>(ceil_div(b.cols, Index{warps} * columns_per_warp));
  solve_unit_lower<<<blocks, threads, 0, stream>>>(l, b);
  yoke::cuda::check(cudaGetLastError(), "launch a triangular solve");
}

}  // namespace yoke::lu::cuda
