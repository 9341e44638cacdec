// Kernels that only move and add entries.

#include "device/cuda/status.hpp"
#include "sparse/numeric/cuda/grid.cuh"
#include "sparse/numeric/cuda/launch.hpp"
#include "sparse/numeric/cuda/scalar.cuh"

namespace yoke::sparse::cuda {
namespace {

using gpu::Entries;
using gpu::Target;
using gpu::Term;
using yoke::cuda::check;

/// The threads that share a column's entries.
constexpr int load_team = 8;

template <class S>
__global__ void load(S* factor, const S* values, Entries entries) {
  const Index col = thread_index() / load_team;
  if (col >= entries.diagonals.count) return;
  S* const diagonal = factor + entries.diagonals[col];
  const Index end = entries.starts[col + 1];
  for (Index k = entries.starts[col] + thread_index() % load_team; k < end; k += load_team) {
    const Placement placement = entries.placements[k];
    const Index source = placement.source();
    diagonal[placement.drop()] = source >= 0 ? values[source] : conj(values[~source]);
  }
}

template <class S>
__global__ void move(gpu::Move<S, Part<S>> m) {
  const Index k = thread_index();
  if (k >= m.to.rows) return;
  const Part<S> scale = m.scaling == Scaling::one ? 1 : scale_factor(m.scaling, m.pivots[k]);
  m.to(m.to_order != nullptr ? m.to_order[k] : k, blockIdx.y) =
      m.from(m.from_order != nullptr ? m.from_order[k] : k, blockIdx.y) * scale;
}

/// `Team` threads subtract one term, each with `Batch` entries in flight.
template <int Team, int Batch, class S>
__device__ void subtract_term(S* column, const S* __restrict__ from, const int* __restrict__ places,
                              int length) {
  for (int first = static_cast<int>(threadIdx.x) % Team; first < length; first += Team * Batch) {
    int place[Batch];
    S term[Batch];
    S entry[Batch];
#pragma unroll
    for (int b = 0; b < Batch; ++b) {
      const int i = first + b * Team;
      place[b] = i < length ? places[i] : -1;
      term[b] = i < length ? from[i] : S{};
    }
#pragma unroll
    for (int b = 0; b < Batch; ++b) entry[b] = place[b] >= 0 ? column[place[b]] : S{};
#pragma unroll
    for (int b = 0; b < Batch; ++b) {
      if (place[b] >= 0) column[place[b]] = entry[b] - term[b];
    }
  }
}

/// A team is a warp or the whole block.
template <int Team, int Batch, class S>
__global__ void __launch_bounds__(threads)
    scatter(DeviceArrays<S> arrays, List<Target> targets, const Term* terms, const int* places) {
  const Index k = thread_index() / Team;
  if (k >= targets.count) return;
  S* const column = arrays.factor + targets[k].offset;
  const Index end = targets[k + 1].first_term;
  Term next = terms[targets[k].first_term];
  for (Index t = targets[k].first_term; t < end; ++t) {
    const Term term = next;
    if (t + 1 < end) next = terms[t + 1];
    subtract_term<Team, Batch>(column, arrays.scratch + term.from, places + term.first_place,
                               term.length);
    if constexpr (Team == warp_size) {
      __syncwarp();
    } else {
      __syncthreads();
    }
  }
}

}  // namespace

template <class T>
void launch_load(cudaStream_t stream, T* factor, const T* values, Entries entries) {
  using S = OnDevice<T>;
  load<<<blocks_for(entries.diagonals.count * load_team), threads, 0, stream>>>(
      reinterpret_cast<S*>(factor), reinterpret_cast<const S*>(values), entries);
  check(cudaGetLastError(), "launch the loading of the matrix");
}

template <class T>
void launch_move(cudaStream_t stream, const gpu::Move<T>& m) {
  using S = OnDevice<T>;
  const dim3 grid(blocks_for(m.to.rows), static_cast<unsigned>(m.to.cols));
  move<S><<<grid, threads, 0, stream>>>(retyped<gpu::Move<S, Part<S>>>(m));
  check(cudaGetLastError(), "launch a permutation");
}

template <class T>
void launch_scatter(cudaStream_t stream, const Arrays<T>& arrays, List<Target> targets,
                    const Term* terms, const int* places, Index typical_length) {
  using S = OnDevice<T>;
  const auto typed = retyped<DeviceArrays<S>>(arrays);
  // A whole block finishes a long column sooner, unless the columns are numerous enough to fill the
  // GPU.
  if (typical_length > (targets.count > 8192 ? 512 : 64)) {
    scatter<threads, 4, S><<<blocks_for(targets.count * threads), threads, 0, stream>>>(
        typed, targets, terms, places);
  } else {
    scatter<warp_size, 4, S><<<blocks_for(targets.count * warp_size), threads, 0, stream>>>(
        typed, targets, terms, places);
  }
  check(cudaGetLastError(), "launch the assembly");
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define YOKE_INSTANTIATE(T)                                                               \
  template void launch_load(cudaStream_t, T*, const T*, Entries);                         \
  template void launch_move(cudaStream_t, const gpu::Move<T>&);                           \
  template void launch_scatter(cudaStream_t, const Arrays<T>&, List<Target>, const Term*, \
                               const int*, Index);
// NOLINTEND(bugprone-macro-parentheses)
YOKE_FOR_EACH_SCALAR(YOKE_INSTANTIATE)

}  // namespace yoke::sparse::cuda
