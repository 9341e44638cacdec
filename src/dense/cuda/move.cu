// Kernels that only move entries, at the speed of memory.

#include "dense/cuda/launch.hpp"
#include "device/cuda/status.hpp"

namespace yoke::lu::cuda {
namespace {

using yoke::cuda::check;

constexpr int threads = 256;

// A block copies a run of one row, with all of each thread's loads in flight together.
constexpr int entries_per_thread = 4;
constexpr int run_length = threads * entries_per_thread;

struct Run {
  double entries[entries_per_thread];

  __device__ static Index column(int k) {
    return Index{blockIdx.y} * run_length + Index{k} * threads + threadIdx.x;
  }

  __device__ void load(ConstMatrix from, Index row, Index first) {
#pragma unroll
    for (int k = 0; k < entries_per_thread; ++k) {
      if (first + column(k) < from.cols) entries[k] = from(row, first + column(k));
    }
  }

  __device__ void store(Matrix to, Index row, Index first) const {
#pragma unroll
    for (int k = 0; k < entries_per_thread; ++k) {
      if (first + column(k) < to.cols) to(row, first + column(k)) = entries[k];
    }
  }

  /// A grid has at most 65535 blocks in y, so the longest rows take several passes.
  static dim3 grid(ConstMatrix matrix) {
    const Index runs = ceil_div(matrix.cols, run_length);
    return {static_cast<unsigned>(matrix.rows), static_cast<unsigned>(runs < 65535 ? runs : 65535)};
  }
  __device__ static Index pass() { return Index{gridDim.y} * run_length; }
};

__global__ void __launch_bounds__(threads) copy_rows(ConstMatrix from, Matrix to) {
  for (Index first = 0; first < to.cols; first += Run::pass()) {
    Run run{};
    run.load(from, blockIdx.x, first);
    run.store(to, blockIdx.x, first);
  }
}

__global__ void __launch_bounds__(threads)
    copy_listed_rows(ConstMatrix from, const int* from_rows, Matrix to, const int* to_rows) {
  const Index source = from_rows != nullptr ? from_rows[blockIdx.x] : Index{blockIdx.x};
  const Index target = to_rows != nullptr ? to_rows[blockIdx.x] : Index{blockIdx.x};
  for (Index first = 0; first < to.cols; first += Run::pass()) {
    Run run{};
    run.load(from, source, first);
    run.store(to, target, first);
  }
}

__global__ void __launch_bounds__(threads)
    gather_rows(Matrix a, const double* origins, Matrix top) {
  const auto source = static_cast<Index>(origins[blockIdx.x]);
  const bool from_below = source >= top.rows;
  for (Index first = 0; first < top.cols; first += Run::pass()) {
    Run rising{};
    Run sinking{};
    rising.load(a, source, first);
    if (from_below) sinking.load(a, static_cast<Index>(origins[source]), first);
    rising.store(top, blockIdx.x, first);
    if (from_below) sinking.store(a, source, first);
  }
}

// A block transposes a square through shared memory, so that it both reads and writes along lines.
constexpr int side = 32;

struct Square {
  double entries[side][side + 1];  // padded against bank conflicts

  __device__ void load(ConstMatrix from, Index first_line, Index first_entry) {
    for (unsigned line = threadIdx.y; line < side; line += threads / side) {
      if (first_line + line < from.lines() && first_entry + threadIdx.x < from.line_length()) {
        entries[line][threadIdx.x] =
            from.data[(first_line + line) * from.stride + first_entry + threadIdx.x];
      }
    }
  }

  __device__ void store_transposed(Matrix to, Index first_line, Index first_entry) const {
    for (unsigned line = threadIdx.y; line < side; line += threads / side) {
      if (first_line + line < to.lines() && first_entry + threadIdx.x < to.line_length()) {
        to.data[(first_line + line) * to.stride + first_entry + threadIdx.x] =
            entries[threadIdx.x][line];
      }
    }
  }
};

__global__ void __launch_bounds__(threads) copy_to_other_order(ConstMatrix from, Matrix to) {
  __shared__ Square square;
  const Index squares_per_line = ceil_div(from.line_length(), side);
  const Index line = blockIdx.x / squares_per_line * side;
  const Index entry = blockIdx.x % squares_per_line * side;
  square.load(from, line, entry);
  __syncthreads();
  square.store_transposed(to, entry, line);
}

__global__ void __launch_bounds__(threads) transpose_in_place(Matrix a) {
  __shared__ Square square;
  __shared__ Square opposite;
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

void launch_copy(cudaStream_t stream, ConstMatrix from, Matrix to) {
  if (from.layout != to.layout) {
    const auto squares = static_cast<unsigned>(ceil_div(to.rows, side) * ceil_div(to.cols, side));
    copy_to_other_order<<<squares, dim3(side, threads / side), 0, stream>>>(from, to);
  } else if (to.by_rows()) {
    copy_rows<<<Run::grid(to), threads, 0, stream>>>(from, to);
  } else {
    copy_rows<<<Run::grid(to.transposed()), threads, 0, stream>>>(from.transposed(),
                                                                  to.transposed());
  }
  check(cudaGetLastError(), "launch a copy");
}

void launch_transpose_in_place(cudaStream_t stream, Matrix square) {
  const auto count = static_cast<unsigned>(ceil_div(square.rows, side));
  transpose_in_place<<<dim3(count, count), dim3(side, threads / side), 0, stream>>>(square);
  check(cudaGetLastError(), "launch a transposition");
}

void launch_number_rows(cudaStream_t stream, double* labels, Index count) {
  number_rows<<<static_cast<unsigned>(ceil_div(count, threads)), threads, 0, stream>>>(labels,
                                                                                       count);
  check(cudaGetLastError(), "launch the numbering of rows");
}

void launch_gather_rows(cudaStream_t stream, Matrix a, const double* origins, Matrix top) {
  gather_rows<<<Run::grid(top), threads, 0, stream>>>(a, origins, top);
  check(cudaGetLastError(), "launch the row swaps");
}

void launch_copy_listed_rows(cudaStream_t stream, ConstMatrix from, const int* from_rows, Matrix to,
                             const int* to_rows) {
  const dim3 grid = Run::grid(from_rows == nullptr ? from : ConstMatrix(to));
  copy_listed_rows<<<grid, threads, 0, stream>>>(from, from_rows, to, to_rows);
  check(cudaGetLastError(), "launch the packing of rows");
}

}  // namespace yoke::lu::cuda
