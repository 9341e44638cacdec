#pragma once

// The end of a strip's kernel: its interchanges in the panel's other columns, and the rows of U.

#include "dense/cuda/strip_steps.cuh"

namespace yoke::lu::cuda {

/// The row that ends up at `position` after the first `steps` interchanges.
__device__ inline int origin_of(int position, const int* pivots, int steps) {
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
__device__ void finish_other_columns(const Strip& strip, const StripRecord<Width>& record) {
  constexpr int batch = 4;  // neighbouring columns, whose latencies overlap
  const auto width = static_cast<int>(strip.columns.size());
  const Moves moves(record.pivots, width);
  const Index stride = Index{gridDim.x} * strip_warps * batch;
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
      const double multiplier = moves.fills_top ? record.lower[lane()][k] : 0;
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

}  // namespace yoke::lu::cuda
