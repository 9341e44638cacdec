#pragma once

// The passes that sort a matrix or a tensor which has entries. All arrays are on the GPU, and
// scratch comes from the arena.

#include <optional>
#include <vector>

#include "sparse/transpose/gpu/layout.hpp"
#include "sparse/transpose/job.hpp"

namespace yoke::transpose::gpu {

struct Schedule {
  std::optional<FindRunStart> find_segments;  ///< of the first pass, if they must be found first
  std::vector<Pass> passes;
};

/// Lines and their length must be below this. Such a matrix is better held as coordinates anyway.
inline constexpr Index max_lines = (Index{1} << 32) - 1;

/// How far apart the indices of neighbouring entries are taken to be.
enum class Reach : std::uint8_t { band, any };

/// Whether a band of this size is sorted sooner than any other matrix.
bool gains_as_band(const MatrixJob& job);

Schedule schedule_matrix(const MatrixJob& job, Reach reach, Arena& arena);

/// Only the output modes `unsorted` need sorting, within the ties of those before.
Schedule schedule_tensor(const TensorJob& job, Range unsorted, Arena& arena);

}  // namespace yoke::transpose::gpu
