// Any number of strips with pivoting, in two kernels: one inverts their diagonal blocks, and the
// other multiplies the rows below by those inverses.

#include "device/cuda/early_launch.cuh"
#include "sparse/numeric/cuda/launch.hpp"
#include "sparse/numeric/cuda/scalar.cuh"
#include "sparse/numeric/square.hpp"

namespace yoke::sparse::cuda {
namespace {

using gpu::Strip;
using yoke::cuda::check;

constexpr int side = Strip::max_columns;

/// A lane for each row, and a warp for every eighth column. See `SquareElimination`.
struct ThreadBlock {
  static constexpr int warps = 8;

  template <class F>
  __device__ static void for_each_row(int n, F f) {
    if (warp() == 0 && lane() < n) f(lane());
  }

  template <class F>
  __device__ static void for_each_entry(int n, F f) {
#pragma unroll
    for (int k = 0; k < side / warps; ++k) {
      const int j = warp() + k * warps;
      if (lane() < n && j < n) f(lane(), j);
    }
  }

  /// Each warp finds it for itself.
  template <class F>
  __device__ static unsigned greatest(int n, F f) {
    return yoke::cuda::warp_max(lane() < n ? f(lane()) : 0);
  }

  template <class S>
  __device__ static void scale_column(S* l, const S* x, S a, unsigned rows, int n) {
    for_each_row(n, [&](int i) { l[i] = (rows >> i & 1) != 0 ? x[i] * a : S{}; });
  }

  /// All loads come before the stores, so that they overlap.
  template <class S>
  __device__ static void subtract_row(S (&m)[side][side], const S* l, int p, unsigned columns,
                                      int n) {
    if (lane() >= n || lane() == p) return;
    const auto is_wanted = [&](int j) { return j < n && (columns >> j & 1) != 0; };
    S results[side / warps];
#pragma unroll
    for (int k = 0; k < side / warps; ++k) {
      const int j = warp() + k * warps;
      results[k] = is_wanted(j) ? m[j][lane()] - l[lane()] * m[j][p] : S{};
    }
#pragma unroll
    for (int k = 0; k < side / warps; ++k) {
      if (is_wanted(warp() + k * warps)) m[warp() + k * warps][lane()] = results[k];
    }
  }

  __device__ static void synchronize() { __syncthreads(); }
};

/// Most calls would change nothing, and they need no atomic operation.
__device__ void lower_to(unsigned* word, unsigned value) {
  if (value < *static_cast<volatile unsigned*>(word)) atomicMin(word, value);
}

template <class S>
__global__ void __launch_bounds__(ThreadBlock::warps* warp_size)
    invert_squares(DeviceArrays<S> arrays, const Strip* strips, List<Block> blocks) {
  extern __shared__ double shared[];
  const Block block = blocks[blockIdx.x];
  const Strip strip = strips[block.task];
  yoke::cuda::await_earlier_kernels();
  if (block.row != 0) return;
  const SquareTask<S> task{arrays.factor + strip.offset,
                           arrays.side_stride,
                           strip.stride,
                           strip.width,
                           arrays.elimination,
                           arrays.pivots + strip.column,
                           arrays.phases + strip.column};
  const PivotExtremes found =
      SquareElimination<S, ThreadBlock>(task, *reinterpret_cast<SquareWork<S>*>(shared)).run();
  if (threadIdx.x != 0) return;
  lower_to(&arrays.findings->inverted_largest_entry, ~found.largest_entry);
  lower_to(&arrays.findings->smallest_pivot, found.smallest_pivot);
}

/// The loops over a row are unrolled, so that it stays in registers. A narrow strip skips them
/// group by group.
constexpr int group = 8;

/// C21 = A21 (S Z)', and V21 = A12' W'. A thread has one row of one side.
template <class S>
__global__ void __launch_bounds__(Strip::rows_per_block)
    multiply_by_inverses(DeviceArrays<S> arrays, const Strip* strips, List<Block> blocks) {
  __shared__ __align__(16) S inverse[side][side + 2];  // by rows, with its signs and conjugates
  const Block block = blocks[blockIdx.x];
  const Strip strip = strips[block.task];
  yoke::cuda::await_earlier_kernels();
  if (strip.below == 0) return;
  const auto own = static_cast<int>(blockIdx.y);
  const int i = block.row + static_cast<int>(threadIdx.x);
  S* const entries = arrays.factor_side(own) + strip.offset + strip.width + i;

  S row[side];
#pragma unroll
  for (int k = 0; k < side; ++k) {
    row[k] = i < strip.below && k < strip.width ? entries[Index{k} * strip.stride] : S{};
  }
  if (lane() < strip.width) {
    const S* const stored = arrays.factor_side(1 - own) + strip.offset + lane();
    const Part<S> sign = arrays.pivots[strip.column + lane()] < 0 ? -1 : 1;
#pragma unroll
    for (int k = warp(); k < side; k += Strip::rows_per_block / warp_size) {
      const S entry = k < strip.width ? stored[Index{k} * strip.stride] : S{};
      inverse[lane()][k] = scalar::conj_if(conjugates(arrays.elimination), entry) * sign;
    }
  }

  unsigned largest = 0;
#pragma unroll
  for (const S& entry : row) largest = max(largest, scalar::bits_of(scalar::rough_abs(entry)));
  largest = yoke::cuda::warp_max(largest);
  if (lane() == 0) lower_to(&arrays.findings->inverted_largest_entry, ~largest);
  __syncthreads();
  if (i >= strip.below) return;

#pragma unroll 2
  for (int j = 0; j < strip.width; ++j) {
    S sums[4] = {};
#pragma unroll
    for (int first = 0; first < side; first += group) {
      if (first >= strip.width) break;
#pragma unroll
      for (int k = first; k < first + group; ++k)
        sums[k % 4] = sums[k % 4] + row[k] * inverse[j][k];
    }
    entries[Index{j} * strip.stride] = (sums[0] + sums[1]) + (sums[2] + sums[3]);
  }
}

}  // namespace

template <class T>
void launch_pivoted_strips(cudaStream_t stream, const Arrays<T>& arrays, const Strip* strips,
                           List<Block> blocks) {
  using S = OnDevice<T>;
  constexpr int shared_bytes = sizeof(SquareWork<S>);
  if constexpr (shared_bytes > 48 * 1024) {
    check(cudaFuncSetAttribute(invert_squares<S>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               shared_bytes),
          "reserve shared memory");
  }
  const auto typed = retyped<DeviceArrays<S>>(arrays);
  const auto count = static_cast<unsigned>(blocks.count);
  const char* const purpose = "launch the factorization of strips";
  yoke::cuda::launch_early(purpose, invert_squares<S>,
                           {count, ThreadBlock::warps * warp_size, shared_bytes}, stream, typed,
                           strips, blocks);
  yoke::cuda::launch_early(purpose, multiply_by_inverses<S>,
                           {dim3(count, sides_of(arrays.elimination)), Strip::rows_per_block},
                           stream, typed, strips, blocks);
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define YOKE_INSTANTIATE(T) \
  template void launch_pivoted_strips(cudaStream_t, const Arrays<T>&, const Strip*, List<Block>);
// NOLINTEND(bugprone-macro-parentheses)
YOKE_FOR_EACH_SCALAR(YOKE_INSTANTIATE)

}  // namespace yoke::sparse::cuda
