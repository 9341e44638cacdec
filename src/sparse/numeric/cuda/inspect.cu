// Kernels that check a caller's matrix, and the pivots against its diagonal.

#include "device/cuda/status.hpp"
#include "sparse/numeric/cuda/grid.cuh"
#include "sparse/numeric/cuda/launch.hpp"
#include "sparse/numeric/cuda/scalar.cuh"

namespace yoke::sparse::cuda {
namespace {

using yoke::cuda::check;

__device__ Index index_at(Indices array, Index k) {
  return array.is_wide ? static_cast<const Index*>(array.data)[k]
                       : static_cast<const int*>(array.data)[k];
}

__global__ void compare(Indices a, Indices b, Index count, unsigned* differs) {
  const Index k = thread_index();
  if (k < count && *differs == 0 && index_at(a, k) != index_at(b, k)) *differs = 1;
}

/// The threads that share a column's entries.
constexpr int search_team = 8;

__global__ void find_complex_diagonal(Indices starts, Indices rows, const Pair* values, Index n,
                                      unsigned* first) {
  const Index col = thread_index() / search_team;
  if (col >= n) return;
  const Index end = index_at(starts, col + 1);
  for (Index k = index_at(starts, col) + thread_index() % search_team; k < end; k += search_team) {
    if (index_at(rows, k) == col && !is_real_diagonal(values[k].re, values[k].im)) {
      atomicMin(first, static_cast<unsigned>(col));
    }
  }
}

template <class S>
__global__ void compare_with_mirror(Mirroring<S> task, unsigned* differs) {
  const Index line = thread_index() / search_team;
  if (line >= task.matrix.n) return;
  if (!task.holds_in(static_cast<int>(line), lane() % search_team, search_team)) *differs = 1;
}

template <class S>
__global__ void shift_diagonal(S* factor, List<Index> offsets, Part<S> shift, Part<S>* diagonal) {
  const Index k = thread_index();
  if (k >= offsets.count) return;
  S& entry = factor[offsets[k]];
  diagonal[k] = real(entry) + shift;
  if (shift != 0) entry = entry + S{shift};
}

template <class R>
__global__ void screen(gpu::Screening<R> s) {
  const Index k = thread_index();
  if (k < s.n && is_suspect_pivot(s.pivots[k], s.diagonal[k], s.floors[k])) {
    *s.suspect = static_cast<unsigned>(k);
  }
}

}  // namespace

void launch_compare(cudaStream_t stream, Indices a, Indices b, Index count, unsigned* differs) {
  compare<<<blocks_for(count), threads, 0, stream>>>(a, b, count, differs);
  check(cudaGetLastError(), "launch the comparison of patterns");
}

void launch_find_complex_diagonal(cudaStream_t stream, Indices starts, Indices rows,
                                  const Complex* values, Index n, unsigned* first) {
  find_complex_diagonal<<<blocks_for(n * search_team), threads, 0, stream>>>(
      starts, rows, reinterpret_cast<const Pair*>(values), n, first);
  check(cudaGetLastError(), "launch the check of the diagonal");
}

template <class T>
void launch_compare_with_mirror(cudaStream_t stream, const Mirroring<T>& task, unsigned* differs) {
  compare_with_mirror<<<blocks_for(Index{task.matrix.n} * search_team), threads, 0, stream>>>(
      retyped<Mirroring<OnDevice<T>>>(task), differs);
  check(cudaGetLastError(), "launch the check of symmetry");
}

template <class T>
void launch_shift_diagonal(cudaStream_t stream, T* factor, List<Index> offsets, Real<T> shift,
                           Real<T>* diagonal) {
  shift_diagonal<<<blocks_for(offsets.count), threads, 0, stream>>>(
      reinterpret_cast<OnDevice<T>*>(factor), offsets, shift, diagonal);
  check(cudaGetLastError(), "launch the shift");
}

template <class R>
void launch_screen(cudaStream_t stream, const gpu::Screening<R>& screening) {
  screen<<<blocks_for(screening.n), threads, 0, stream>>>(screening);
  check(cudaGetLastError(), "launch the screening of the pivots");
}

template void launch_screen(cudaStream_t, const gpu::Screening<double>&);
template void launch_screen(cudaStream_t, const gpu::Screening<float>&);

// NOLINTBEGIN(bugprone-macro-parentheses)
#define YOKE_INSTANTIATE(T)                                                               \
  template void launch_compare_with_mirror(cudaStream_t, const Mirroring<T>&, unsigned*); \
  template void launch_shift_diagonal(cudaStream_t, T*, List<Index>, Real<T>, Real<T>*);
// NOLINTEND(bugprone-macro-parentheses)
YOKE_FOR_EACH_SCALAR(YOKE_INSTANTIATE)

}  // namespace yoke::sparse::cuda
