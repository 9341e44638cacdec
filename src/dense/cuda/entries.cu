// Kernels with a thread for each entry, or for each column.

#include "dense/cuda/launch.hpp"
#include "dense/cuda/scalar.cuh"
#include "device/cuda/map.cuh"

namespace yoke::lu::cuda {
namespace {

using yoke::cuda::map_items;

template <class E>
struct AddEntry {
  MatrixView<const E> from;
  MatrixView<E> to;

  __device__ void operator()(Index k) const {
    const Index row = k % to.rows;
    const Index col = k / to.rows;
    to(row, col) = to(row, col) + from(row, col);
  }
};

template <class E>
struct ScaleEntry {
  MatrixView<E> a;
  const double* weights;
  bool conjugates;

  __device__ void operator()(Index k) const {
    const Index line = k / a.line_length();
    const Index along = k % a.line_length();
    E& entry = a.data[line * a.stride + along];
    entry =
        weighted(entry, weights != nullptr ? weights[a.by_rows() ? line : along] : 1, conjugates);
  }
};

template <class E>
struct InterchangeInColumn {
  MatrixView<E> a;
  const int* pivots;
  Range steps;

  __device__ void operator()(Index col) const {
    E* const column = a.at(0, col);
    for (Index k = steps.begin; k < steps.end; ++k) exchange(column[k], column[pivots[k]]);
  }
};

}  // namespace

template <class T>
void launch_add(cudaStream_t stream, ConstView<T> from, MatrixView<T> to) {
  map_items(stream, to.rows * to.cols, AddEntry<Entry<T>>{entries_of(from), entries_of(to)});
}

template <class T>
void launch_scale_rows(cudaStream_t stream, MatrixView<T> a, const double* weights,
                       bool conjugates) {
  map_items(stream, a.rows * a.cols, ScaleEntry<Entry<T>>{entries_of(a), weights, conjugates});
}

template <class T>
void launch_interchange_rows(cudaStream_t stream, MatrixView<T> a, const int* pivots, Range steps) {
  map_items(stream, a.cols, InterchangeInColumn<Entry<T>>{entries_of(a), pivots, steps});
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define YOKE_INSTANTIATE(T)                                                          \
  template void launch_add(cudaStream_t, ConstView<T>, MatrixView<T>);               \
  template void launch_scale_rows(cudaStream_t, MatrixView<T>, const double*, bool); \
  template void launch_interchange_rows(cudaStream_t, MatrixView<T>, const int*, Range);
// NOLINTEND(bugprone-macro-parentheses)
YOKE_FOR_EACH_BLAS_SCALAR(YOKE_INSTANTIATE)
#undef YOKE_INSTANTIATE

}  // namespace yoke::lu::cuda
