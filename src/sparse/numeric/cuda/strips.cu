// POTRF and TRSM of a strip in one kernel, for any number of strips at once.
//
// Each block of a strip factors the small square for itself, which is quicker than a launch between
// the two steps. The last block to have read the square is the one that overwrites it.

#include "device/cuda/early_launch.cuh"
#include "sparse/numeric/cuda/launch.hpp"
#include "sparse/numeric/cuda/scalar.cuh"

namespace yoke::sparse::cuda {
namespace {

using gpu::Strip;

constexpr int side = Strip::max_columns;
constexpr int threads = Strip::rows_per_block;

/// The loops are unrolled, so that rows stay in registers. A narrow strip skips them group by
/// group.
constexpr int group = 8;

template <class S>
struct Square {
  alignas(16) S signed_columns[side][side];  ///< [j][i] = sign(j) conj(C(i, j))
  Part<S> scales[side];                      ///< sign(j) / C(j, j)
};

template <class S>
__device__ __forceinline__ void load_row(S (&row)[side], const S* from, const Strip& strip,
                                         int count) {
#pragma unroll
  for (int j = 0; j < side; ++j) row[j] = j < count ? from[Index{j} * strip.stride] : S{};
}

template <class S>
__device__ __forceinline__ void store_row(const S (&row)[side], S* to, const Strip& strip,
                                          int count) {
#pragma unroll
  for (int j = 0; j < side; ++j) {
    if (j < count) to[Index{j} * strip.stride] = row[j];
  }
}

/// row[c] -= row[j] sign(j) conj(C(c, j)) for the columns c after j
template <class S>
__device__ __forceinline__ void eliminate(S (&row)[side], int j, const Square<S>& square,
                                          int width) {
#pragma unroll
  for (int first = j / group * group; first < side; first += group) {
    if (first >= width) break;
#pragma unroll
    for (int c = first; c < first + group; ++c) {
      if (c > j) row[c] = row[c] - row[j] * square.signed_columns[j][c];
    }
  }
}

/// Lane i holds row i of the square, and gets pivot i.
template <class S>
__device__ __forceinline__ Part<S> factor_square(S (&row)[side], Square<S>& square, int width) {
  Part<S> own_pivot = 1;
#pragma unroll
  for (int j = 0; j < side; ++j) {
    if (j >= width) break;
    const Part<S> pivot = from_lane(real(row[j]), j);
    const Part<S> sign = pivot < 0 ? -1 : 1;
    const Part<S> scale = sign * rsqrt(sign * pivot);
    if (lane() == j) {
      own_pivot = pivot;
      row[j] = S{pivot};
      square.scales[j] = scale;
    }
    row[j] = row[j] * scale;
    square.signed_columns[j][lane()] = conj(row[j]) * sign;
    __syncwarp();
    eliminate(row, j, square, width);
  }
  return own_pivot;
}

/// One extra warp factors the diagonal block while the others wait for their rows to load.
template <class S>
__global__ void __launch_bounds__(warp_size + threads)
    factor_strips(DeviceArrays<S> arrays, const Strip* strips, List<Block> blocks) {
  __shared__ Square<S> square;
  const Block block = blocks[blockIdx.x];
  const Strip strip = strips[block.task];
  const bool has_square = warp() == 0;
  const int i =
      has_square ? lane() : strip.width + block.row + static_cast<int>(threadIdx.x) - warp_size;
  const bool in_range = i < (has_square ? strip.width : strip.width + strip.below);
  const int count = in_range ? min(i + 1, strip.width) : 0;
  S* const entries = arrays.factor + strip.offset + i;

  yoke::cuda::await_earlier_kernels();
  S row[side];
  load_row(row, entries, strip, count);
  const Part<S> pivot = has_square ? factor_square(row, square, strip.width) : 1;
  __syncthreads();

  if (has_square) {
    const auto last = static_cast<unsigned>(max(strip.below - 1, 0) / threads);
    unsigned arrival = 0;
    if (lane() == 0 && last > 0) arrival = atomicInc(&arrays.arrivals[strip.column], last);
    if (from_lane(arrival, 0) != last || !in_range) return;
    arrays.pivots[strip.column + i] = pivot;
    if (!is_valid_pivot(pivot, has_signs(arrays.elimination))) {
      atomicMin(&arrays.findings->first_failed, strip.column + i);
    }
  } else if (in_range) {
#pragma unroll
    for (int j = 0; j < side; ++j) {
      if (j >= strip.width) break;
      row[j] = row[j] * square.scales[j];
      eliminate(row, j, square, strip.width);
    }
  }
  store_row(row, entries, strip, count);
}

}  // namespace

template <class T>
void launch_strips(cudaStream_t stream, const Arrays<T>& arrays, const Strip* strips,
                   List<Block> blocks) {
  using S = OnDevice<T>;
  yoke::cuda::launch_early("launch the factorization of strips", factor_strips<S>,
                           {static_cast<unsigned>(blocks.count), warp_size + threads}, stream,
                           retyped<DeviceArrays<S>>(arrays), strips, blocks);
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define YOKE_INSTANTIATE(T) \
  template void launch_strips(cudaStream_t, const Arrays<T>&, const Strip*, List<Block>);
// NOLINTEND(bugprone-macro-parentheses)
YOKE_FOR_EACH_SCALAR(YOKE_INSTANTIATE)

}  // namespace yoke::sparse::cuda
