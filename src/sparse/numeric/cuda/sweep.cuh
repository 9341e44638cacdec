#pragma once

// What the kernels of a substitution share. Each does a whole sweep in one launch.
//
// A warp takes 32 rows or columns of a supernode, and waits for each number that it needs by
// polling it: outputs start as a NaN that no result is allowed to be, so the data is its own flag.
// Warps take their chunks from a counter, in an order in which each comes after all that it needs.
// So whatever a warp waits for belongs to one that is already running, and there can be no
// deadlock. The factor's entries are fetched before each wait, which leaves only arithmetic on the
// critical path.

#include <cstdlib>
#include "sparse/numeric/cuda/scalar.cuh"

namespace yoke::sparse::cuda {

using gpu::Chunk;
using gpu::Node;
using gpu::SweepArrays;

static_assert(Chunk::max_size == warp_size);

template <class S>
constexpr int sweep_warps = sizeof(S) > 8 ? 2 : 4;

/// The number of this warp's task. All threads of the block must call it.
template <class S>
__device__ Index take_task(unsigned* tickets) {
  __shared__ unsigned ticket;
  if (threadIdx.x == 0) ticket = atomicInc(tickets, gridDim.x - 1);
  __syncthreads();
  return Index{ticket} * sweep_warps<S> + warp();
}

__device__ inline bool is_pending(float a) {
  return __float_as_int(a) == -1;
}
__device__ inline bool is_pending(double a) {
  return __double_as_longlong(a) == -1;
}
__device__ inline bool is_pending(Pair a) {
  return is_pending(a.re) || is_pending(a.im);
}

template <class S>
__device__ S peek(const S* place) {
  return *static_cast<const volatile S*>(place);
}
__device__ inline Pair peek(const Pair* place) {
  return {peek(&place->re), peek(&place->im)};
}

template <class S>
__device__ void publish(S* place, S value) {
  *static_cast<volatile S*>(place) = is_pending(value) ? static_cast<S>(nanf("")) : value;
}
__device__ inline void publish(Pair* place, Pair value) {
  publish(&place->re, value.re);
  publish(&place->im, value.im);
}

/// `seen` is the value from an earlier load of that address.
template <class S>
__device__ S await(const S* place, S seen) {
  for (unsigned looks = 0; is_pending(seen); ++looks) {
    if (looks > 16) __nanosleep(100);  // back off, to reduce cache traffic
    seen = peek(place);
  }
  return seen;
}

/// Loads `values[i][c]` from `places[i] + step c`, or 0 where that is null, once all are ready.
template <int Rows, int Cols, class S>
__device__ __forceinline__ void await_all(S (&values)[Rows][Cols], const S* const (&places)[Rows],
                                          int step) {
  while (true) {
#pragma unroll
    for (int i = 0; i < Rows; ++i) {
#pragma unroll
      for (int c = 0; c < Cols; ++c)
        values[i][c] = places[i] != nullptr ? peek(places[i] + step * c) : S{};
    }
    const S* pending = nullptr;
#pragma unroll
    for (int i = 0; i < Rows; ++i) {
#pragma unroll
      for (int c = 0; c < Cols; ++c) {
        if (is_pending(values[i][c])) pending = places[i] + step * c;
      }
    }
    if (pending == nullptr) return;
    await(pending, peek(pending));
  }
}

/// Calls `visit(first, count, row)` for runs of up to 32 of a panel's rows from `top` down,
/// where lane k gets the matrix's row for the kth. They come bottom-up, since the lower unknowns
/// are ready first.
template <class S, class Visit>
__device__ __forceinline__ void for_each_run_below(const SweepArrays<S>& s, const Node& node,
                                                   int top, Visit visit) {
  const int height = node.width + node.below;
  const auto row_in = [&](int first) {
    const int own = min(first + lane(), height - 1);
    return own < node.width ? node.first + own : s.rows[node.first_row + own - node.width];
  };
  int first = top + static_cast<int>(round_up(height - top, warp_size)) - warp_size;
  for (int next_row = first >= top ? row_in(first) : 0; first >= top; first -= warp_size) {
    const int row = next_row;
    if (first > top) next_row = row_in(first - warp_size);
    visit(first, min(warp_size, height - first), row);
  }
}

/// A chunk's own diagonal block, in the warp's shared memory: a triangle, or with pivoting the
/// block's inverse.
template <class S, bool Pivoted>
class DiagonalBlock {
 public:
  __device__ void load(const S* corner, int stride, int order) {
#pragma unroll 8
    for (int j = 0; j < order; ++j) {
      if ((Pivoted || lane() >= j) && lane() < order)
        columns_[j][lane()] = corner[Index{j} * stride + lane()];
    }
    __syncwarp();
  }

  /// Of the diagonal entry in this lane's row.
  [[nodiscard]] __device__ Part<S> reciprocal(int order) const {
    return !Pivoted && lane() < order ? 1 / real(columns_[lane()][lane()]) : 0;
  }

  /// The coefficient of unknown k in row i, or with pivoting that of right-hand side k.
  template <bool Forward>
  [[nodiscard]] __device__ static bool has_entry(int i, int k, int order) {
    return i < order && (Pivoted || (Forward ? i > k : i < k));
  }
  template <bool Forward>
  [[nodiscard]] __device__ S entry(int i, int k) const {
    return Forward ? columns_[k][i] : conj(columns_[i][k]);
  }

 private:
  S columns_[warp_size][warp_size + 1];
};

}  // namespace yoke::sparse::cuda
