// A substitution for many right-hand sides, as matrix products. A warp works on a block of them,
// which it keeps in the layout of the FP64 tensor cores. Other types, and GPUs without such cores,
// use the same layout with plain multiply-adds.

#include "device/cuda/status.hpp"
#include "sparse/numeric/cuda/launch.hpp"
#include "sparse/numeric/cuda/sweep.cuh"
#include "sparse/numeric/cuda/tensor_cores.cuh"

namespace yoke::sparse::cuda {
namespace {

/// A lane's share of a chunk's rows, and the steps of four that a product of full depth has.
constexpr int own_rows = warp_size / 8;
constexpr int depth_steps = warp_size / 4;

__device__ int g() {
  return lane() / 4;
}
__device__ int t() {
  return lane() % 4;
}

/// A block of the factor, as an operand with entry (i, k) at `first[i row_step + k depth_step]`.
template <class S>
struct Operand {
  const S* first;
  int row_step;
  int depth_step;
  int depth;
};

/// A chunk's rows of `Width` right-hand sides. Lane 4 g + t has rows g + 8 i and columns t + 4 c,
/// so that four lanes access neighbouring numbers.
template <class S, int Width>
class Tile {
 public:
  __device__ Tile(int rows, Index first_col) : rows_(rows), first_col_(first_col) {}

  /// Subtracts the rows of `vectors` from `first_row` on.
  __device__ void subtract(MatrixView<S> vectors, Index first_row) {
    for_each([&](S& sum, int i, int col) { sum = sum - *place(vectors, first_row + i, col); });
  }

  __device__ void publish_to(MatrixView<S> vectors, Index first_row) {
    for_each([&](S& sum, int i, int col) { publish(place(vectors, first_row + i, col), sum); });
  }

  /// Adds the descendants' contributions to each row, in a fixed order.
  __device__ void add_sums(const SweepArrays<S>& s, Index first_row) {
    Index next[own_rows];
    int counts[own_rows];
    int most = 0;
#pragma unroll
    for (int i = 0; i < own_rows; ++i) {
      const Index* const starts = s.row_starts + first_row + min(row(i), rows_);
      next[i] = starts[0];
      counts[i] = row(i) < rows_ ? static_cast<int>(starts[1] - next[i]) : 0;
      most = max(most, counts[i]);
    }
    constexpr int batch = Width == 8 ? 2 : 1;
    for (int first = 0; first < most; first += batch) {
      const S* places[batch * own_rows];
#pragma unroll
      for (int e = 0; e < batch * own_rows; ++e) {
        const int i = e % own_rows;
        const int k = first + e / own_rows;
        places[e] = k < counts[i] ? place(s.sums, s.row_sums[next[i] + k], t()) : nullptr;
      }
      S terms[batch * own_rows][own_cols];
      await_all(terms, places, 4);
#pragma unroll
      for (int e = 0; e < batch * own_rows; ++e) {
#pragma unroll
        for (int c = 0; c < own_cols; ++c)
          sums_[e % own_rows][c] = sums_[e % own_rows][c] + terms[e][c];
      }
    }
    __syncwarp();
  }

  /// Adds A X, where lane k gives the row of `x` that is row k of X.
  template <bool Conjugate>
  __device__ void add_product(Operand<S> a, MatrixView<S> x, int row_of_x) {
    S entries[depth_steps][own_rows];
#pragma unroll
    for (int q = 0; q < depth_steps; ++q) {
      if (4 * q >= a.depth) break;
      const S* const column = a.first + (4 * q + t()) * a.depth_step + g() * a.row_step;
#pragma unroll
      for (int i = 0; i < own_rows; ++i) {
        const S entry = row(i) < rows_ && 4 * q + t() < a.depth ? column[8 * i * a.row_step] : S{};
        entries[q][i] = Conjugate ? conj(entry) : entry;
      }
    }
    constexpr int batch = Width == 8 ? depth_steps : depth_steps / 2;
#pragma unroll
    for (int first = 0; first < depth_steps; first += batch) {
      if (4 * first >= a.depth) break;
      const S* places[batch];
#pragma unroll
      for (int q = 0; q < batch; ++q) {
        const int k = 4 * (first + q) + t();
        const int source = from_lane(row_of_x, k);
        places[q] = k < a.depth ? place(x, source, g() / 2 + g() % 2 * 4) : nullptr;
      }
      S unknowns[batch][Width / 8];
      await_all(unknowns, places, 8);
      __syncwarp();
#pragma unroll
      for (int q = 0; q < batch; ++q) {
        if (4 * (first + q) >= a.depth) break;
        add_step(entries[first + q], unknowns[q]);
      }
    }
  }

  /// Turns minus the right-hand sides into the unknowns. Lane i gives row i's `reciprocal`.
  template <bool Forward, bool Pivoted>
  __device__ void solve(const DiagonalBlock<S, Pivoted>& diagonal, Part<S> reciprocal) {
    S products[own_rows][own_cols] = {};
    auto& targets = Pivoted ? products : sums_;
#pragma unroll
    for (int group_step = 0; group_step < own_rows; ++group_step) {
      const int group = Forward ? group_step : own_rows - 1 - group_step;
      const int count = min(8, rows_ - 8 * group);
#pragma unroll 2
      for (int step = 0; step < count; ++step) {
        const int k = 8 * group + (Forward ? step : count - 1 - step);
        eliminate<Forward>(diagonal, reciprocal, group, k, targets);
      }
    }
#pragma unroll
    for (int i = 0; i < own_rows; ++i) {
      const Part<S> scale = Pivoted ? 1 : -from_lane(reciprocal, row(i));
#pragma unroll
      for (int c = 0; c < own_cols; ++c) sums_[i][c] = targets[i][c] * scale;
    }
  }

 private:
  static constexpr int own_cols = Width / 4;

  __device__ static int row(int i) { return g() + 8 * i; }

  __device__ S* place(MatrixView<S> vectors, Index i, int col) const {
    return vectors.data + i * vectors.stride + first_col_ + col;
  }

  template <class Visit>
  __device__ void for_each(Visit visit) {
#pragma unroll
    for (int i = 0; i < own_rows; ++i) {
#pragma unroll
      for (int c = 0; c < own_cols; ++c) {
        if (row(i) < rows_) visit(sums_[i][c], row(i), t() + 4 * c);
      }
    }
  }

  /// Subtracts the products with unknown k, which is among the lanes' rows number `group`.
  template <bool Forward, bool Pivoted>
  __device__ __forceinline__ void eliminate(const DiagonalBlock<S, Pivoted>& diagonal,
                                            Part<S> reciprocal, int group, int k,
                                            S (&targets)[own_rows][own_cols]) {
    const Part<S> scale = Pivoted ? 1 : from_lane(reciprocal, k);
    S known[own_cols];
#pragma unroll
    for (int c = 0; c < own_cols; ++c)
      known[c] = from_lane(sums_[group][c], k % 8 * 4 + t()) * scale;
#pragma unroll
    for (int i = 0; i < own_rows; ++i) {
      if (!Pivoted && (Forward ? i < group : i > group)) continue;
      if (!diagonal.template has_entry<Forward>(row(i), k, rows_)) continue;
      const S entry = diagonal.template entry<Forward>(row(i), k);
#pragma unroll
      for (int c = 0; c < own_cols; ++c) targets[i][c] = targets[i][c] - entry * known[c];
    }
  }

  /// A product of depth 4. Lane 4 g + t gives A's column t, and X's row t.
  __device__ void add_step(const S (&a)[own_rows], const S (&x)[Width / 8]) {
    if constexpr (has_tensor_cores && std::is_same_v<S, double>) {
#pragma unroll
      for (int i = 0; i < own_rows; i += 2) {
#pragma unroll
        for (int c = 0; c < own_cols; c += 2) {
          multiply_16x8x4(&sums_[i][c], &sums_[i + 1][c], a[i], a[i + 1], x[c / 2]);
        }
      }
    } else {
#pragma unroll 1
      for (int k = 0; k < 4; ++k) {
        S column[own_rows];
#pragma unroll
        for (int i = 0; i < own_rows; ++i) column[i] = from_lane(a[i], 4 * g() + k);
#pragma unroll
        for (int c = 0; c < own_cols; ++c) {
          const S unknown = from_lane(x[c / 2], 4 * (2 * t() + c % 2) + k);
#pragma unroll
          for (int i = 0; i < own_rows; ++i) sums_[i][c] = sums_[i][c] + column[i] * unknown;
        }
      }
    }
  }

  S sums_[own_rows][own_cols] = {};
  int rows_;
  Index first_col_;
};

/// Going back, a chunk takes the rows below it bottom-up, since the lower unknowns are ready first.
template <class S, int Width, bool Forward, bool Pivoted>
__global__ void __launch_bounds__(sweep_warps<S>* warp_size, 3)
    sweep_blocks(SweepArrays<S> s, List<Chunk> chunks) {
  __shared__ DiagonalBlock<S, Pivoted> diagonals[sweep_warps<S>];
  const Index task = take_task<S>(s.tickets);
  const auto blocks = static_cast<int>(s.out.cols / Width);
  if (task >= chunks.count * blocks) return;
  const Chunk chunk = chunks[task / blocks];
  const Node node = s.nodes[chunk.node];
  const S* const panel = s.factor + node.offset;
  const Index first_row = node.first + chunk.start;
  const bool in_square = chunk.start < node.width;

  Tile<S, Width> tile(chunk.size, task % blocks * Width);
  DiagonalBlock<S, Pivoted>& diagonal = diagonals[warp()];
  Part<S> reciprocal = 0;
  if (in_square) {
    tile.subtract(s.in, first_row);
    diagonal.load(panel + Index{chunk.start} * node.stride + chunk.start, node.stride, chunk.size);
    reciprocal = diagonal.reciprocal(chunk.size);
    if (Forward) tile.add_sums(s, first_row);
  }
  if constexpr (Forward) {
    const int end = min(chunk.start, node.width);
    for (int j = 0; j < end; j += warp_size) {
      tile.template add_product<false>(
          {panel + Index{j} * node.stride + chunk.start, 1, node.stride, min(warp_size, end - j)},
          s.out, node.first + j + lane());
    }
  } else {
    for_each_run_below(s, node, chunk.start + chunk.size, [&](int first, int count, int row) {
      tile.template add_product<true>(
          {panel + Index{chunk.start} * node.stride + first, node.stride, 1, count}, s.out, row);
    });
  }
  if (!in_square) return tile.publish_to(s.sums, node.first_sum + chunk.start - node.width);
  tile.template solve<Forward>(diagonal, reciprocal);
  tile.publish_to(s.out, first_row);
}

template <int Width, class S>
void launch(cudaStream_t stream, const SweepArrays<S>& s, List<Chunk> chunks, bool forward) {
  const auto blocks =
      static_cast<unsigned>(ceil_div(chunks.count * (s.out.cols / Width), sweep_warps<S>));
  const auto kernel =
      s.is_pivoted
          ? (forward ? sweep_blocks<S, Width, true, true> : sweep_blocks<S, Width, false, true>)
          : (forward ? sweep_blocks<S, Width, true, false> : sweep_blocks<S, Width, false, false>);
  kernel<<<blocks, sweep_warps<S> * warp_size, 0, stream>>>(s, chunks);
  yoke::cuda::check(cudaGetLastError(), "launch a substitution");
}

}  // namespace

template <class T>
void launch_block_sweep(cudaStream_t stream, const SweepArrays<T>& arrays, List<Chunk> chunks,
                        bool forward) {
  const auto typed = retyped<SweepArrays<OnDevice<T>>>(arrays);
  if constexpr (std::is_same_v<T, double>) {
    // Wider blocks read the factor less often, but make each step of the critical path longer.
    constexpr Index min_tasks_for_wide = 100'000;
    if (arrays.out.cols % 16 == 0 && chunks.count * arrays.out.cols / 16 >= min_tasks_for_wide) {
      return launch<16>(stream, typed, chunks, forward);
    }
  }
  launch<8>(stream, typed, chunks, forward);
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define YOKE_INSTANTIATE(T) \
  template void launch_block_sweep(cudaStream_t, const SweepArrays<T>&, List<Chunk>, bool);
// NOLINTEND(bugprone-macro-parentheses)
YOKE_FOR_EACH_SCALAR(YOKE_INSTANTIATE)

}  // namespace yoke::sparse::cuda
