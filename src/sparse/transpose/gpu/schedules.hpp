#pragma once

// The passes that sort a matrix or a tensor which has entries. All arrays are on the GPU, and
// scratch comes from the arena.

#include <optional>
#include <vector>

#include "sparse/transpose/gpu/buckets.hpp"
#include "sparse/transpose/gpu/layout.hpp"
#include "sparse/transpose/job.hpp"

namespace yoke::transpose::gpu {

/// What follows a digit when a key is sorted from its highest digit down: short runs are finished
/// in batches, and only long ones take part in the next pass.
struct Finish {
  ListRun list;
  BatchSort sort;
};

struct Schedule {
  std::optional<FindRunStart> find_segments;  ///< of the first pass, if they must be found first
  Index segments = 0;                         ///< that it finds
  std::vector<Pass> passes;

  /// None, or one for the segments that were found and one for each pass. A pass with listed
  /// segments then has the most that it can get.
  std::vector<Finish> finishes;
};

/// Lines and their length must be below this. Such a matrix is better held as coordinates anyway.
inline constexpr Index max_lines = (Index{1} << 32) - 1;

// `tile_size` is `Kernels::tile_size`.

/// Nothing, if a matrix of this size is sorted sooner by passes whatever its pattern.
std::optional<Buckets> schedule_buckets(const MatrixJob& job, int tile_size, Arena& arena);

Schedule schedule_matrix(const MatrixJob& job, int tile_size, Arena& arena);

/// What a survey has found.
struct TensorOrder {
  Range unsorted;  ///< Only these output modes need sorting, within the ties of those before.
  bool is_checked = true;  ///< Unless so, the first pass checks the coordinates.
};

/// Whether it can, if all the modes need sorting.
bool first_pass_can_check(const TensorJob& job, int tile_size);

Schedule schedule_tensor(const TensorJob& job, TensorOrder order, int tile_size, Arena& arena);

}  // namespace yoke::transpose::gpu
