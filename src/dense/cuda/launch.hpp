#pragma once

// The launches of LU's own kernels. Contracts are those of `lu::Kernels`; no matrix is empty.

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

#include "core/blas_operands.hpp"
#include "dense/cuda/stamped.hpp"
#include "dense/line_norms.hpp"
#include "dense/strip.hpp"

namespace yoke::lu::cuda {

template <class T>
void launch_copy(cudaStream_t stream, ConstView<T> from, MatrixView<T> to);
template <class T>
void launch_transpose_in_place(cudaStream_t stream, MatrixView<T> square);
void launch_number_rows(cudaStream_t stream, double* labels, Index count);
template <class T>
void launch_gather_rows(cudaStream_t stream, MatrixView<T> a, const double* origins,
                        MatrixView<T> top);

/// `a` is stored by rows.
template <class T>
void launch_measure(cudaStream_t stream, ConstView<T> a, LineNorms rows, LineNorms cols);

/// One list is null, and all the rows of its matrix are copied.
template <class T>
void launch_copy_listed_rows(cudaStream_t stream, ConstView<T> from, const int* from_rows,
                             MatrixView<T> to, const int* to_rows);

template <class T>
void launch_add(cudaStream_t stream, ConstView<T> from, MatrixView<T> to);
template <class T>
void launch_scale_rows(cudaStream_t stream, MatrixView<T> a, const double* weights,
                       bool conjugates);
template <class T>
void launch_interchange_rows(cudaStream_t stream, MatrixView<T> a, const int* pivots, Range steps);

inline constexpr Index plain_strip_width = 8;

/// For a strip of any scalar and any height, and of at most that width.
template <class T>
void launch_factor_plain_strip(cudaStream_t stream, const BasicStrip<T>& strip);

// The rest is for doubles alone.

inline constexpr Index largest_lower_triangle = 128;

/// `l` is stored by columns, and its order is at most `largest_lower_triangle`.
void launch_solve_unit_lower(cudaStream_t stream, ConstMatrix l, Matrix b);

/// The strip kernel keeps all of its strip in registers: a taller one has to be narrower.
struct StripShape {
  int width;
  int rows_per_thread;
  /// The shape may take only this fraction of the multiprocessors. Beyond that a taller one is
  /// quicker, since its pivot reductions span fewer blocks, and it leaves more to the update.
  int share_divisor;

  static constexpr int threads = 256;

  [[nodiscard]] constexpr Index blocks(Index rows) const {
    return ceil_div(rows, Index{threads} * rows_per_thread);
  }
};

/// The shapes that are compiled, in order of growing height.
inline constexpr StripShape strip_shapes[] = {
    {32, 1, 4}, {32, 2, 2}, {16, 4, 1}, {8, 8, 1}, {4, 16, 1}};

/// Device memory through which the blocks of the strip kernel agree on each pivot. Every message
/// carries the number of its column, so nothing is cleared between columns or launches.
struct MessageBuffers {
  void* memory;
  std::uint32_t first_message;  ///< not 0, and greater than any in `memory`

  /// A block's message is its key, in two values, and its row.
  static constexpr Index values_per_block = 2 + StampedRow::width;

  /// A result, and two sets of messages.
  static constexpr Index bytes_for(Index blocks) {
    return (1 + 2 * blocks) * values_per_block * Index{sizeof(StampedValue)};
  }
};

/// Loads every shape now, not in the middle of a timed run. Throws `DeviceError` if they were not
/// compiled for this GPU.
void load_strip_kernels();

/// All blocks run at once, so there can be no more of them than multiprocessors.
void launch_factor_strip(cudaStream_t stream, const Strip& strip, int shape,
                         MessageBuffers buffers);

inline constexpr int cluster_strip_width = 32;

/// Returns the most rows, from its diagonal down, that a strip in a cluster may have on this GPU.
Index load_cluster_strip_kernels();
void launch_factor_strip_in_cluster(cudaStream_t stream, const Strip& strip);

/// What one launch does of a strip that is shared with other processes.
struct SharedSteps {
  ElectionMailbox* mailbox;
  int first;            ///< those before are done
  int first_candidate;  ///< counted from the strip's diagonal
};

void load_shared_strip_kernels();
void launch_eliminate_shared_strip(cudaStream_t stream, Matrix panel, Range columns, int shape,
                                   MessageBuffers buffers, SharedSteps steps);

}  // namespace yoke::lu::cuda
