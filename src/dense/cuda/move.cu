// Kernels that only move entries, at the speed of memory.

#include "dense/cuda/launch.hpp"
#include "dense/cuda/scalar.cuh"
#include "device/cuda/status.hpp"

namespace yoke::lu::cuda {
namespace {

using yoke::cuda::check;

constexpr int threads = 256;

// A block copies a run of one row, with all of each thread's loads in flight together.
constexpr int entries_per_thread = 4;
constexpr int run_length = threads * entries_per_thread;

template <class T>
struct Run {
  T entries[entries_per_thread];

  __device__ static Index column(int k) {
    return Index{blockIdx.y} * run_length + Index{k} * threads + threadIdx.x;
  }

  __device__ void load(ConstView<T> from, Index row, Index first) {
#pragma unroll
    for (int k = 0; k < entries_per_thread; ++k) {
      if (first + column(k) < from.cols) entries[k] = from(row, first + column(k));
    }
  }

  __device__ void store(MatrixView<T> to, Index row, Index first) const {
#pragma unroll
    for (int k = 0; k < entries_per_thread; ++k) {
      if (first + column(k) < to.cols) to(row, first + column(k)) = entries[k];
    }
  }

  /// A grid has at most 65535 blocks in y, so the longest rows take several passes.
  static dim3 grid(ConstView<T> matrix) {
    const Index runs = ceil_div(matrix.cols, run_length);
    return {static_cast<unsigned>(matrix.rows), static_cast<unsigned>(runs < 65535 ? runs : 65535)};
  }
  __device__ static Index pass() { return Index{gridDim.y} * run_length; }
};

template <class T>
__global__ void __launch_bounds__(threads) copy_rows(ConstView<T> from, MatrixView<T> to) {
  for (Index first = 0; first < to.cols; first += Run<T>::pass()) {
    Run<T> run{};
    run.load(from, blockIdx.x, first);
    run.store(to, blockIdx.x, first);
  }
}

template <class T>
__global__ void __launch_bounds__(threads) copy_listed_rows(ConstView<T> from, const int* from_rows,
                                                            MatrixView<T> to, const int* to_rows) {
  const Index source = from_rows != nullptr ? from_rows[blockIdx.x] : Index{blockIdx.x};
  const Index target = to_rows != nullptr ? to_rows[blockIdx.x] : Index{blockIdx.x};
  for (Index first = 0; first < to.cols; first += Run<T>::pass()) {
    Run<T> run{};
    run.load(from, source, first);
    run.store(to, target, first);
  }
}

template <class T>
__global__ void __launch_bounds__(threads)
    gather_rows(MatrixView<T> a, const double* origins, MatrixView<T> top) {
  const auto source = static_cast<Index>(origins[blockIdx.x]);
  const bool from_below = source >= top.rows;
  for (Index first = 0; first < top.cols; first += Run<T>::pass()) {
    Run<T> rising{};
    Run<T> sinking{};
    rising.load(a, source, first);
    if (from_below) sinking.load(a, static_cast<Index>(origins[source]), first);
    rising.store(top, blockIdx.x, first);
    if (from_below) sinking.store(a, source, first);
  }
}

// A block transposes a square through shared memory, so that it both reads and writes along lines.
constexpr int side = 32;

template <class T>
struct Square {
  T entries[side][side + 1];  // padded against bank conflicts

  __device__ void load(ConstView<T> from, Index first_line, Index first_entry) {
    for (unsigned line = threadIdx.y; line < side; line += threads / side) {
      if (first_line + line < from.lines() && first_entry + threadIdx.x < from.line_length()) {
        entries[line][threadIdx.x] =
            from.data[(first_line + line) * from.stride + first_entry + threadIdx.x];
      }
    }
  }

  __device__ void store_transposed(MatrixView<T> to, Index first_line, Index first_entry) const {
    for (unsigned line = threadIdx.y; line < side; line += threads / side) {
      if (first_line + line < to.lines() && first_entry + threadIdx.x < to.line_length()) {
        to.data[(first_line + line) * to.stride + first_entry + threadIdx.x] =
            entries[threadIdx.x][line];
      }
    }
  }
};

template <class T>
__global__ void __launch_bounds__(threads)
    copy_to_other_order(ConstView<T> from, MatrixView<T> to) {
  __shared__ Square<T> square;
  const Index squares_per_line = ceil_div(from.line_length(), side);
  const Index line = blockIdx.x / squares_per_line * side;
  const Index entry = blockIdx.x % squares_per_line * side;
  square.load(from, line, entry);
  __syncthreads();
  square.store_transposed(to, entry, line);
}

template <class T>
__global__ void __launch_bounds__(threads) transpose_in_place(MatrixView<T> a) {
  __shared__ Square<T> square;
  __shared__ Square<T> opposite;
  if (blockIdx.x > blockIdx.y) return;
  const Index line = Index{blockIdx.y} * side;
  const Index entry = Index{blockIdx.x} * side;
  square.load(a, line, entry);
  opposite.load(a, entry, line);
  __syncthreads();
  square.store_transposed(a, entry, line);
  if (line != entry) opposite.store_transposed(a, line, entry);
}

__global__ void __launch_bounds__(threads) number_rows(double* labels, Index count) {
  const Index row = Index{blockIdx.x} * threads + threadIdx.x;
  if (row < count) labels[row] = static_cast<double>(row);
}

}  // namespace

template <class T>
void launch_copy(cudaStream_t stream, ConstView<T> from, MatrixView<T> to) {
  if (from.layout != to.layout) {
    const auto squares = static_cast<unsigned>(ceil_div(to.rows, side) * ceil_div(to.cols, side));
    copy_to_other_order<<<squares, dim3(side, threads / side), 0, stream>>>(entries_of(from),
                                                                            entries_of(to));
  } else if (to.by_rows()) {
    copy_rows<<<Run<T>::grid(to), threads, 0, stream>>>(entries_of(from), entries_of(to));
  } else {
    copy_rows<<<Run<T>::grid(to.transposed()), threads, 0, stream>>>(entries_of(from).transposed(),
                                                                     entries_of(to).transposed());
  }
  check(cudaGetLastError(), "launch a copy");
}

template <class T>
void launch_transpose_in_place(cudaStream_t stream, MatrixView<T> square) {
  const auto count = static_cast<unsigned>(ceil_div(square.rows, side));
  transpose_in_place<<<dim3(count, count), dim3(side, threads / side), 0, stream>>>(
      entries_of(square));
  check(cudaGetLastError(), "launch a transposition");
}

void launch_number_rows(cudaStream_t stream, double* labels, Index count) {
  number_rows<<<static_cast<unsigned>(ceil_div(count, threads)), threads, 0, stream>>>(labels,
                                                                                       count);
  check(cudaGetLastError(), "launch the numbering of rows");
}

template <class T>
void launch_gather_rows(cudaStream_t stream, MatrixView<T> a, const double* origins,
                        MatrixView<T> top) {
  gather_rows<<<Run<T>::grid(top), threads, 0, stream>>>(entries_of(a), origins, entries_of(top));
  check(cudaGetLastError(), "launch the row swaps");
}

template <class T>
void launch_copy_listed_rows(cudaStream_t stream, ConstView<T> from, const int* from_rows,
                             MatrixView<T> to, const int* to_rows) {
  const dim3 grid = Run<T>::grid(from_rows == nullptr ? from : ConstView<T>(to));
  copy_listed_rows<<<grid, threads, 0, stream>>>(entries_of(from), from_rows, entries_of(to),
                                                 to_rows);
  check(cudaGetLastError(), "launch the packing of rows");
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define YOKE_INSTANTIATE(T)                                                                    \
  template void launch_copy(cudaStream_t, ConstView<T>, MatrixView<T>);                        \
  template void launch_transpose_in_place(cudaStream_t, MatrixView<T>);                        \
  template void launch_gather_rows(cudaStream_t, MatrixView<T>, const double*, MatrixView<T>); \
  template void launch_copy_listed_rows(cudaStream_t, ConstView<T>, const int*, MatrixView<T>, \
                                        const int*);
// NOLINTEND(bugprone-macro-parentheses)
YOKE_FOR_EACH_BLAS_SCALAR(YOKE_INSTANTIATE)
#undef YOKE_INSTANTIATE

}  // namespace yoke::lu::cuda
