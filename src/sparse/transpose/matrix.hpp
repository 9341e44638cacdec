#pragma once

#include <cstdint>
#include <vector>

#include "sparse/transpose/arrays.hpp"

namespace yoke::transpose {

/// Whether runs of entries, sampled throughout, go to few enough places to keep those in cache.
bool has_locality(IndexArray indices, Index entries);

/// Transposes a compressed pattern by a stable counting sort, on one of two routes.
///
/// Where neighbouring entries have neighbouring indices, as in a band, each goes straight to its
/// place. Otherwise that would miss the cache every time, so the entries go first to blocks of
/// output lines, and then to their places within each block.
class MatrixTransposer {
 public:
  /// Surveys the pattern. Its starts must rise from 0, but its indices may be anything.
  MatrixTransposer(const CompressedPattern& pattern, int threads);

  /// Whether all indices are in range, as the functions below require.
  [[nodiscard]] bool has_valid_indices() const;

  /// The most that `run` allocates, if an output index and a value have `entry_bytes` together.
  [[nodiscard]] double scratch_bytes(Index entry_bytes) const;

  /// Does not conjugate.
  void run(const CompressedOutput& output, const MovedValues& values, const Poll& poll) const;

 private:
  [[nodiscard]] bool goes_directly() const;

  CompressedPattern pattern_;
  Index entries_;
  int threads_;
  std::vector<Bounds> bounds_;  ///< of the indices in each thread's even part of the entries
  bool is_local_;
};

}  // namespace yoke::transpose
