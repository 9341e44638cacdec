#pragma once

// What the kernels that factor a strip have in common. They are the critical path of the whole
// factorization, and differ in how their blocks agree on each pivot.
//
// Each thread keeps a few rows in registers from start to end. Rows do not move when they are
// interchanged; only their `position` changes, and they are stored there at the end. Registers
// cannot be indexed by a variable, so after each step a row rotates by one entry. That keeps the
// pivot column in entry 0, and the loop small enough for the instruction cache.

#include <array>
#include <cfloat>
#include <iterator>
#include <utility>

#include "dense/cuda/launch.hpp"
#include "dense/cuda/pivot_reduction.cuh"
#include "device/cuda/status.hpp"

namespace yoke::lu::cuda {

constexpr int strip_threads = StripShape::threads;
constexpr int strip_warps = strip_threads / warp_size;

/// The column that a row has in this entry, after so many steps.
template <int Width>
__device__ int column_at(int entry, int steps) {
  return static_cast<int>(static_cast<unsigned>(entry + steps) % Width);
}

struct Assign {
  template <class T>
  __device__ void operator()(T& to, T value) const {
    to = value;
  }
};

/// Each warp's best row.
template <int Width>
struct Nominees {
  alignas(16) double rows[strip_warps][Width];
  PivotKey keys[strip_warps];

  /// For a whole warp.
  [[nodiscard]] __device__ Candidate best() const {
    const int its_warp = best_lane(lane() < strip_warps ? keys[lane()] : PivotKey::none());
    const PivotKey winner = keys[its_warp];
    const bool has_entry = lane() < Width && winner.row != PivotKey::none().row;
    return {winner, has_entry ? rows[its_warp][lane()] : 0};
  }
};

/// A pivot's row, as the elimination wants it.
template <int Width>
struct Pivot {
  alignas(16) double upper[Width];  ///< rotated, and zero in the columns that are finished
  double lower[Width];              ///< by column, and zero in the others
  double reciprocal;
  PivotKey key;

  static constexpr int bytes_set = (2 * Width + 2) * sizeof(double) + sizeof(int);

  /// For a whole warp, which writes each member by `store(member, value)`.
  template <class Store = Assign>
  __device__ void set(int step, const Candidate& candidate, Store store = {}) {
    if (lane() < Width) {
      const int column = column_at<Width>(lane(), step);
      store(upper[lane()], column >= step ? candidate.entry : 0);
      store(lower[column], column < step ? candidate.entry : 0);
    }
    if (lane() == 0) {
      store(key.magnitude, candidate.key.magnitude);
      store(key.row, candidate.key.row);
      store(reciprocal, 1 / candidate.entry);
    }
  }
};

/// What the steps leave for the panel's other columns.
template <int Width>
struct StripRecord {
  double lower[Width][Width + 1];  ///< L11, by rows
  int pivots[Width];

  /// For a whole warp.
  __device__ void keep(int step, const Pivot<Width>& pivot) {
    if (lane() < Width) lower[step][lane()] = pivot.lower[lane()];
    if (lane() == 0) pivots[step] = pivot.key.row;
  }

  __device__ void store_pivots(const Strip& strip) const {
    if (blockIdx.x > 0 || threadIdx.x >= strip.columns.size()) return;
    strip.pivots[strip.columns.begin + threadIdx.x] =
        static_cast<int>(strip.first_row + strip.columns.begin) + pivots[threadIdx.x];
  }
};

/// The rows that one thread holds. Rows and columns count from the strip's diagonal.
template <int Width, int Rows>
class HeldRows {
 public:
  /// Of a strip that has had so many steps. Only the first `holders` threads of a block get any.
  __device__ explicit HeldRows(const Strip& strip, int steps = 0, unsigned holders = strip_threads)
      : strip_(strip.panel.block({strip.columns.begin, strip.panel.rows}, strip.columns)) {
#pragma unroll
    for (int r = 0; r < Rows; ++r) {
      const auto row = static_cast<int>(
          threadIdx.x < holders ? (blockIdx.x * Rows + r) * holders + threadIdx.x : strip_.rows);
      position_[r] = row < strip_.rows ? row : absent;
#pragma unroll
      for (int c = 0; c < Width; ++c) {
        const int column = column_at<Width>(c, steps);
        const bool is_inside = row < strip_.rows && column < width();
        entries_[r][c] = is_inside ? strip_.data[column * strip_.stride + row] : 0;
      }
    }
  }

  /// Enters this warp's best row from `first` down.
  __device__ void nominate(int first, Nominees<Width>& nominees) const {
    PivotKey own = PivotKey::none();
#pragma unroll
    for (int r = 0; r < Rows; ++r) {
      const PivotKey key = PivotKey::of(entries_[r][0], position_[r]);
      if (position_[r] >= first && key.beats(own)) own = key;
    }
    if (lane() != best_lane(own)) return;
    nominees.keys[warp()] = own;
#pragma unroll
    for (int r = 0; r < Rows; ++r) {
      if (position_[r] != own.row) continue;
#pragma unroll
      for (int c = 0; c < Width; ++c) nominees.rows[warp()][c] = entries_[r][c];
    }
  }

  /// Interchanges, eliminates below the pivot, and rotates.
  __device__ void eliminate(int step, const Pivot<Width>& pivot) {
    const int pivot_position = pivot.key.row;
    const double divisor = pivot.upper[0];
    double multiplier[Rows];
    double finished[Rows];
#pragma unroll
    for (int r = 0; r < Rows; ++r) {
      if (position_[r] == pivot_position) {
        position_[r] = step;
      } else if (position_[r] == step) {
        position_[r] = pivot_position;
      }
      // The reciprocal of a subnormal pivot overflows. A zero pivot has only zeros below it.
      double ratio = entries_[r][0] * pivot.reciprocal;
      if (fabs(divisor) < DBL_MIN) ratio = divisor != 0 ? entries_[r][0] / divisor : 0;
      const bool below = position_[r] > step;
      multiplier[r] = below ? ratio : 0;
      finished[r] = below ? ratio : entries_[r][0];
    }
#pragma unroll
    for (int c = 1; c < Width; ++c) {
      const double u = pivot.upper[c];
#pragma unroll
      for (int r = 0; r < Rows; ++r) entries_[r][c - 1] = entries_[r][c] - multiplier[r] * u;
    }
#pragma unroll
    for (int r = 0; r < Rows; ++r) entries_[r][Width - 1] = finished[r];
  }

  /// After so many steps in all.
  __device__ void store(int steps) const {
#pragma unroll
    for (int c = 0; c < Width; ++c) {
      const int column = column_at<Width>(c, steps);
#pragma unroll
      for (int r = 0; r < Rows; ++r) {
        if (column < width() && position_[r] != absent) {
          strip_.data[column * strip_.stride + position_[r]] = entries_[r][c];
        }
      }
    }
  }

 private:
  static constexpr int absent = -1;

  [[nodiscard]] __device__ int width() const { return static_cast<int>(strip_.cols); }

  Matrix strip_;
  double entries_[Rows][Width];
  int position_[Rows];
};

/// A kernel for each of `strip_shapes`. `Kernel::of<Width, Rows>` is one.
template <class Kernel, std::size_t... Shapes>
auto kernels_by_shape(std::index_sequence<Shapes...> /*all*/) {
  return std::array{reinterpret_cast<const void*>(
      Kernel::template of<strip_shapes[Shapes].width, strip_shapes[Shapes].rows_per_thread>)...};
}

template <class Kernel>
auto kernels_by_shape() {
  return kernels_by_shape<Kernel>(std::make_index_sequence<std::size(strip_shapes)>());
}

template <class Kernel>
void load_each_shape() {
  for (const void* kernel : kernels_by_shape<Kernel>()) {
    cudaFuncAttributes attributes{};
    yoke::cuda::check(cudaFuncGetAttributes(&attributes, kernel), "load the panel kernel");
  }
}

/// With enough blocks for the strip's rows, which all run at once.
template <class Kernel, class... Others>
void launch_cooperatively(cudaStream_t stream, int shape, Strip strip, Others... others) {
  const auto blocks =
      static_cast<unsigned>(strip_shapes[shape].blocks(strip.panel.rows - strip.columns.begin));
  void* arguments[] = {&strip, &others...};
  yoke::cuda::check(cudaLaunchCooperativeKernel(kernels_by_shape<Kernel>()[shape], blocks,
                                                strip_threads, arguments, 0, stream),
                    "launch the panel kernel");
}

}  // namespace yoke::lu::cuda
