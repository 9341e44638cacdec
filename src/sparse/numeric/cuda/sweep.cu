// A whole forward or back substitution in one launch.
//
// A warp takes 32 rows or columns of a supernode, and waits for each number that it needs by
// polling it: outputs start as a NaN that no result is allowed to be, so the data is its own flag.
// Warps take their chunks from a counter, in an order in which each comes after all that it needs.
// So whatever a warp waits for belongs to one that is already running, and there can be no
// deadlock. The factor's entries are fetched before each wait, which leaves only arithmetic on the
// critical path.

#include "device/cuda/status.hpp"
#include "sparse/numeric/cuda/launch.hpp"
#include "sparse/numeric/cuda/scalar.cuh"

namespace yoke::sparse::cuda {
namespace {

using gpu::Chunk;
using gpu::Node;
using gpu::SweepArrays;

static_assert(Chunk::max_size == warp_size);

template <class S>
constexpr int warps = sizeof(S) > 8 ? 2 : 4;

/// Narrow supernodes skip the unrolled loops group by group.
constexpr int group = 8;

__device__ bool is_pending(float a) {
  return __float_as_int(a) == -1;
}
__device__ bool is_pending(double a) {
  return __double_as_longlong(a) == -1;
}
__device__ bool is_pending(Pair a) {
  return is_pending(a.re) || is_pending(a.im);
}

template <class S>
__device__ S peek(const S* place) {
  return *static_cast<const volatile S*>(place);
}
__device__ Pair peek(const Pair* place) {
  return {peek(&place->re), peek(&place->im)};
}

template <class S>
__device__ void publish(S* place, S value) {
  *static_cast<volatile S*>(place) = is_pending(value) ? static_cast<S>(nanf("")) : value;
}
__device__ void publish(Pair* place, Pair value) {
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

/// The sum over k < count of entries[k step] times the unknown that lane k points to.
/// `entries` is null in lanes that have no row or column.
template <bool Conjugate, class S>
__device__ S dot(const S* entries, Index step, int count, const S* unknown) {
  S held[warp_size];
#pragma unroll
  for (int first = 0; first < warp_size; first += group) {
    if (first >= count) break;
#pragma unroll
    for (int k = first; k < first + group; ++k) {
      held[k] = entries != nullptr && k < count ? entries[k * step] : S{};
    }
  }
  const S x = lane() < count ? await(unknown, peek(unknown)) : S{};
  S sums[2] = {};
#pragma unroll
  for (int first = 0; first < warp_size; first += group) {
    if (first >= count) break;
#pragma unroll
    for (int k = first; k < first + group; ++k) {
      sums[k % 2] = sums[k % 2] + (Conjugate ? conj(held[k]) : held[k]) * from_lane(x, k);
    }
  }
  return sums[0] + sums[1];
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

  [[nodiscard]] __device__ Part<S> reciprocal(int order) const {
    return !Pivoted && lane() < order ? 1 / real(columns_[lane()][lane()]) : 0;
  }

  /// Lane i gives right-hand side i, and gets unknown i.
  template <bool Forward>
  __device__ S solve(S rest, Part<S> reciprocal, int order) const {
    S sum{};
#pragma unroll 4
    for (int step = 0; step < order; ++step) {
      const int k = Forward ? step : order - 1 - step;
      const bool takes_part = lane() < order && (Pivoted || (Forward ? lane() > k : lane() < k));
      S entry{};
      if (takes_part) entry = Forward ? columns_[k][lane()] : conj(columns_[lane()][k]);
      if constexpr (Pivoted) {
        sum = sum + entry * from_lane(rest, k);
      } else {
        const S known = from_lane(rest * reciprocal, k);
        if (takes_part) rest = rest - entry * known;
      }
    }
    return Pivoted ? sum : rest * reciprocal;
  }

 private:
  S columns_[warp_size][warp_size + 1];
};

/// The sum of the descendants' contributions to one row, in a fixed order.
template <class S>
__device__ S gather_sums(const SweepArrays<S>& s, const S* sums, Index row) {
  constexpr int batch = 4;
  const Index end = s.row_starts[row + 1];
  S total{};
  for (Index first = s.row_starts[row]; first < end; first += batch) {
    const S* places[batch];
    S seen[batch];
#pragma unroll
    for (int b = 0; b < batch; ++b)
      places[b] = first + b < end ? sums + s.row_sums[first + b] : nullptr;
#pragma unroll
    for (int b = 0; b < batch; ++b) seen[b] = places[b] != nullptr ? peek(places[b]) : S{};
#pragma unroll
    for (int b = 0; b < batch; ++b) total = total + await(places[b], seen[b]);
  }
  return total;
}

/// Lane i has row `start + i`.
template <class S, bool Pivoted>
__device__ void go_forward(const SweepArrays<S>& s, const Node& node, int start, int order, Index r,
                           DiagonalBlock<S, Pivoted>& diagonal) {
  const bool in_square = start < node.width;
  const bool has_row = lane() < order;
  const int i = start + lane();
  const S* const panel = s.factor + node.offset;
  S* const x = s.out + r * s.n + node.first;
  S* const sums = s.sums + r * s.sum_count;

  S sum{};
  Part<S> reciprocal = 0;
  if (in_square) {
    if (has_row) sum = S{} - s.in[r * s.n + node.first + i];
    diagonal.load(panel + Index{start} * node.stride + start, node.stride, order);
    reciprocal = diagonal.reciprocal(order);
    if (has_row) sum = sum + gather_sums(s, sums, node.first + i);
  }
  const int end = min(start, node.width);
  for (int j = 0; j < end; j += warp_size) {
    sum = sum + dot<false>(has_row ? panel + Index{j} * node.stride + i : nullptr, node.stride,
                           min(warp_size, end - j), x + j + lane());
  }
  if (in_square) sum = diagonal.template solve<true>(S{} - sum, reciprocal, order);
  if (has_row) publish(in_square ? x + i : sums + node.first_sum + i - node.width, sum);
}

/// Lane j has column `start + j`, and traverses it bottom-up, since the lower unknowns are ready
/// first.
template <class S, bool Pivoted>
__device__ void go_backward(const SweepArrays<S>& s, const Node& node, int start, int order,
                            Index r, DiagonalBlock<S, Pivoted>& diagonal) {
  const bool has_column = lane() < order;
  const S* const panel = s.factor + node.offset;
  S* const x = s.out + r * s.n;
  const auto column_from = [&](int row) {
    return has_column ? panel + Index{start + lane()} * node.stride + row : nullptr;
  };

  S rest = has_column ? s.in[r * s.n + node.first + start + lane()] : S{};
  diagonal.load(panel + Index{start} * node.stride + start, node.stride, order);
  const Part<S> reciprocal = diagonal.reciprocal(order);
  for (int end = node.below; end > 0; end -= warp_size) {
    const int count = min(warp_size, end);
    const int row = lane() < count ? s.rows[node.first_row + end - count + lane()] : 0;
    rest = rest - dot<true>(column_from(node.width + end - count), 1, count, x + row);
  }
  const int next = start + order;
  for (int i = next + static_cast<int>(round_up(node.width - next, warp_size)) - warp_size;
       i >= next; i -= warp_size) {
    rest = rest - dot<true>(column_from(i), 1, min(warp_size, node.width - i),
                            x + node.first + i + lane());
  }
  rest = diagonal.template solve<false>(rest, reciprocal, order);
  if (has_column) publish(x + node.first + start + lane(), rest);
}

template <class S, bool Forward, bool Pivoted>
__global__ void __launch_bounds__(warps<S>* warp_size) sweep(SweepArrays<S> s, List<Chunk> chunks) {
  __shared__ DiagonalBlock<S, Pivoted> diagonals[warps<S>];
  __shared__ unsigned ticket;
  if (threadIdx.x == 0) ticket = atomicAdd(s.tickets, 1);
  __syncthreads();

  const Index task = Index{ticket} * warps<S> + warp();
  if (task >= chunks.count * s.right_hand_sides) return;
  const Chunk chunk = chunks[task / s.right_hand_sides];
  const Node node = s.nodes[chunk.node];
  if constexpr (Forward) {
    go_forward(s, node, chunk.start, chunk.size, task % s.right_hand_sides, diagonals[warp()]);
  } else {
    go_backward(s, node, chunk.start, chunk.size, task % s.right_hand_sides, diagonals[warp()]);
  }
}

}  // namespace

template <class T>
void launch_sweep(cudaStream_t stream, const SweepArrays<T>& arrays, List<Chunk> chunks,
                  bool forward) {
  using S = OnDevice<T>;
  const auto blocks =
      static_cast<unsigned>(ceil_div(chunks.count * arrays.right_hand_sides, warps<S>));
  const auto kernel = arrays.is_pivoted
                          ? (forward ? sweep<S, true, true> : sweep<S, false, true>)
                          : (forward ? sweep<S, true, false> : sweep<S, false, false>);
  kernel<<<blocks, warps<S> * warp_size, 0, stream>>>(retyped<SweepArrays<S>>(arrays), chunks);
  yoke::cuda::check(cudaGetLastError(), "launch a substitution");
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define YOKE_INSTANTIATE(T) \
  template void launch_sweep(cudaStream_t, const SweepArrays<T>&, List<Chunk>, bool);
// NOLINTEND(bugprone-macro-parentheses)
YOKE_FOR_EACH_SCALAR(YOKE_INSTANTIATE)

}  // namespace yoke::sparse::cuda
