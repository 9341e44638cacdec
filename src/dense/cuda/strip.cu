// The cooperative kernel that factors a strip. It is the critical path of the whole factorization:
// every column of the matrix costs one pivot reduction across all its blocks.
//
// Each thread keeps a few rows in registers from start to end. Rows do not move when they are
// interchanged; only their `position` changes, and they are stored there at the end. Registers
// cannot be indexed by a variable, so after each step a row rotates by one entry. That keeps the
// pivot column in entry 0, and the loop small enough for the instruction cache.

#include <array>
#include <cfloat>
#include <iterator>
#include <utility>

#include "dense/cuda/launch.hpp"
#include "dense/cuda/pivot_reduction.cuh"
#include "device/cuda/status.hpp"

namespace yoke::lu::cuda {
namespace {

constexpr int threads = StripShape::threads;
constexpr int warps = threads / warp_size;

template <int Width>
struct Shared {
  alignas(16) double warp_rows[warps][Width];  ///< each warp's best row
  alignas(16) double pivot_row[Width];         ///< zero in the columns that are finished
  PivotKey warp_keys[warps];
  double reciprocal;
  double lower[Width][Width + 1];  ///< L11, by rows
  int pivots[Width];
};

/// The rows that one thread holds. Rows and columns count from the strip's diagonal.
template <int Width, int Rows>
class HeldRows {
 public:
  __device__ explicit HeldRows(Matrix strip) {
#pragma unroll
    for (int r = 0; r < Rows; ++r) {
      const int row = static_cast<int>((blockIdx.x * Rows + r) * threads + threadIdx.x);
      position_[r] = row < strip.rows ? row : absent;
#pragma unroll
      for (int c = 0; c < Width; ++c) {
        entries_[r][c] =
            row < strip.rows && c < strip.cols ? strip.data[c * strip.stride + row] : 0;
      }
    }
  }

  /// Puts the best row of this warp for pivot `step` in shared memory.
  __device__ void nominate(int step, Shared<Width>& shared) const {
    PivotKey own = PivotKey::none();
#pragma unroll
    for (int r = 0; r < Rows; ++r) {
      const PivotKey key = PivotKey::of(entries_[r][0], position_[r]);
      if (position_[r] >= step && key.beats(own)) own = key;
    }
    const PivotKey best = best_in_warp(own);
    if (lane() == 0) shared.warp_keys[warp()] = best;
#pragma unroll
    for (int r = 0; r < Rows; ++r) {
      if (position_[r] != best.row) continue;
#pragma unroll
      for (int c = 0; c < Width; ++c) shared.warp_rows[warp()][c] = entries_[r][c];
    }
  }

  /// Interchanges, eliminates below the pivot, and rotates.
  __device__ void eliminate(int step, const Shared<Width>& shared) {
    const int pivot_position = shared.pivots[step];
    const double pivot = shared.pivot_row[0];
    double multiplier[Rows];
    double finished[Rows];
#pragma unroll
    for (int r = 0; r < Rows; ++r) {
      if (position_[r] == pivot_position) {
        position_[r] = step;
      } else if (position_[r] == step) {
        position_[r] = pivot_position;
      }
      // The reciprocal of a subnormal pivot overflows. A zero pivot has only zeros below it.
      double ratio = entries_[r][0] * shared.reciprocal;
      if (fabs(pivot) < DBL_MIN) ratio = pivot != 0 ? entries_[r][0] / pivot : 0;
      const bool below = position_[r] > step;
      multiplier[r] = below ? ratio : 0;
      finished[r] = below ? ratio : entries_[r][0];
    }
#pragma unroll
    for (int c = 1; c < Width; ++c) {
      const double u = shared.pivot_row[c];
#pragma unroll
      for (int r = 0; r < Rows; ++r) entries_[r][c - 1] = entries_[r][c] - multiplier[r] * u;
    }
#pragma unroll
    for (int r = 0; r < Rows; ++r) entries_[r][Width - 1] = finished[r];
  }

  /// After one step for each column of the strip.
  __device__ void store(Matrix strip) const {
#pragma unroll
    for (int c = 0; c < Width; ++c) {
      const int column = (c + static_cast<int>(strip.cols)) % Width;
#pragma unroll
      for (int r = 0; r < Rows; ++r) {
        if (column < strip.cols && position_[r] != absent) {
          strip.data[column * strip.stride + position_[r]] = entries_[r][c];
        }
      }
    }
  }

 private:
  static constexpr int absent = -1;

  double entries_[Rows][Width];
  int position_[Rows];
};

/// The first warp enters the block's best row in the pivot reduction, and stores the pivot row in
/// shared memory.
template <int Width>
__device__ void choose_pivot(int step, Shared<Width>& shared, MessageBuffers buffers) {
  const PivotKey key = lane() < warps ? shared.warp_keys[lane()] : PivotKey::none();
  const PivotKey best = best_in_warp(key);
  const int best_warp = lane_where(key.row == best.row);
  const bool has_entry = lane() < Width && best.row != PivotKey::none().row;
  const Candidate winner = reduce_pivot({best, has_entry ? shared.warp_rows[best_warp][lane()] : 0},
                                        buffers.memory, buffers.first_message + step);
  if (lane() < Width) {
    const int column = (lane() + step) % Width;
    shared.pivot_row[lane()] = column >= step ? winner.entry : 0;
    shared.lower[step][column] = column < step ? winner.entry : 0;
  }
  if (lane() == 0) {
    shared.pivots[step] = winner.key.row;
    shared.reciprocal = 1 / winner.entry;
  }
}

/// The row that ends up at `position` after the first `steps` interchanges.
__device__ int origin_of(int position, const int* pivots, int steps) {
  for (int k = steps - 1; k >= 0; --k) {
    const int other = pivots[k];
    position = position == k ? other : (position == other ? k : position);
  }
  return position;
}

/// A strip's interchanges as moves that can all be made at once: lane k fills rows k and pivots[k].
struct Moves {
  __device__ Moves(const int* pivots, int width)
      : fills_top(lane() < width),
        low(fills_top ? pivots[lane()] : 0),
        fills_low(low >= width),
        top_origin(origin_of(lane(), pivots, width)),
        low_origin(origin_of(low, pivots, width)) {}

  bool fills_top;
  int low;
  bool fills_low;
  int top_origin;
  int low_origin;
};

/// One of the panel's other columns, held in a warp's registers.
struct MovingColumn {
  double* entries;  ///< from the strip's diagonal down; null past the last column
  bool is_solved;
  double top;
  double low;

  /// The column that is `index`th among those outside the strip.
  __device__ static MovingColumn load(const Strip& strip, Index index, const Moves& moves) {
    const Index column = index < strip.columns.begin ? index : index + strip.columns.size();
    if (column >= strip.panel.cols) return {};
    double* const entries = strip.panel.at(strip.columns.begin, column);
    return {entries, column >= strip.columns.end && column < strip.solve_end,
            moves.fills_top ? entries[moves.top_origin] : 0,
            moves.fills_low ? entries[moves.low_origin] : 0};
  }

  __device__ void store(const Moves& moves) const {
    if (entries != nullptr && moves.fills_top) entries[lane()] = top;
    if (entries != nullptr && moves.fills_low) entries[moves.low] = low;
  }
};

/// Interchanges the rows in the panel's other columns, and solves for U12. Every block knows the
/// pivots and L11, so they share out the columns.
template <int Width>
__device__ void finish_other_columns(const Strip& strip, const Shared<Width>& shared) {
  constexpr int batch = 4;  // neighbouring columns, whose latencies overlap
  const auto width = static_cast<int>(strip.columns.size());
  const Moves moves(shared.pivots, width);
  const Index stride = Index{gridDim.x} * warps * batch;
  for (Index first = (Index{gridDim.x} * warp() + blockIdx.x) * batch;
       first < strip.panel.cols - width; first += stride) {
    MovingColumn columns[batch];
    bool any_solved = false;
#pragma unroll
    for (int b = 0; b < batch; ++b) {
      columns[b] = MovingColumn::load(strip, first + b, moves);
      any_solved = any_solved || columns[b].is_solved;
    }
    __syncwarp();
    for (int k = 0; any_solved && k < width; ++k) {
      const double multiplier = moves.fills_top ? shared.lower[lane()][k] : 0;
#pragma unroll
      for (MovingColumn& column : columns) {
        const double known = __shfl_sync(whole_warp, column.top, k);
        if (column.is_solved) column.top -= multiplier * known;
      }
    }
#pragma unroll
    for (const MovingColumn& column : columns) column.store(moves);
  }
}

template <int Width, int Rows>
__global__ void __launch_bounds__(threads) factor_strip(Strip strip, MessageBuffers buffers) {
  __shared__ Shared<Width> shared;
  const Matrix entries = strip.panel.block({strip.columns.begin, strip.panel.rows}, strip.columns);
  const auto width = static_cast<int>(entries.cols);

  HeldRows<Width, Rows> rows(entries);
  for (int step = 0; step < width; ++step) {
    rows.nominate(step, shared);
    __syncthreads();
    if (warp() == 0) choose_pivot(step, shared, buffers);
    __syncthreads();
    rows.eliminate(step, shared);
  }
  rows.store(entries);

  finish_other_columns(strip, shared);
  if (blockIdx.x == 0 && static_cast<int>(threadIdx.x) < width) {
    strip.pivots[strip.columns.begin + threadIdx.x] =
        static_cast<int>(strip.first_row + strip.columns.begin) + shared.pivots[threadIdx.x];
  }
}

template <std::size_t... Shapes>
auto instantiate(std::index_sequence<Shapes...> /*all*/) {
  return std::array{reinterpret_cast<const void*>(
      &factor_strip<strip_shapes[Shapes].width, strip_shapes[Shapes].rows_per_thread>)...};
}

/// One for each of `strip_shapes`.
auto kernels() {
  return instantiate(std::make_index_sequence<std::size(strip_shapes)>());
}

}  // namespace

void load_strip_kernels() {
  for (const void* kernel : kernels()) {
    cudaFuncAttributes attributes{};
    yoke::cuda::check(cudaFuncGetAttributes(&attributes, kernel), "load the panel kernel");
  }
}

void launch_factor_strip(cudaStream_t stream, const Strip& strip, int shape,
                         MessageBuffers buffers) {
  const void* kernel = kernels()[shape];
  const auto blocks =
      static_cast<unsigned>(strip_shapes[shape].blocks(strip.panel.rows - strip.columns.begin));
  Strip argument = strip;
  void* arguments[] = {&argument, &buffers};
  yoke::cuda::check(cudaLaunchCooperativeKernel(kernel, blocks, threads, arguments, 0, stream),
                    "launch the panel kernel");
}

}  // namespace yoke::lu::cuda
