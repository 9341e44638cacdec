#pragma once

#include <span>
#include <vector>

#include "sparse/transpose/job.hpp"

namespace yoke::transpose {

/// Pieces of a transposition that can be finished apart. Each slab has the entries of one range of
/// the result, in the input's order, and lies where that range will: it needs only sorting in
/// place.
///
/// The cuts are entries of a sample. Ties go by position, so a heavy slice is cut like any other.
class Slabs {
 public:
  static constexpr Index most = 4096;

  static double scratch_bytes(Index entries) { return real_product(entries, 2); }

  /// Moves the entries, which are valid and on the host, to the job's output. `cuts` are the rising
  /// fractions at which the slabs after the first should begin. Each size is met within a few
  /// percent.
  Slabs(const TensorJob& job, std::span<const double> cuts, int threads);

  [[nodiscard]] Index count() const { return std::ssize(starts_) - 1; }
  [[nodiscard]] Range entries(Index slab) const { return {starts_[slab], starts_[slab + 1]}; }

 private:
  std::vector<Index> starts_;
};

/// The job of sorting a range of another's output in place.
class InPlaceJob {
 public:
  InPlaceJob(const TensorJob& whole, Range entries);

  /// It refers to this object.
  [[nodiscard]] TensorJob job() const { return {{shape_, entries_, from_}, modes_, to_, values_}; }

 private:
  Index entries_;
  std::vector<Index> shape_;
  std::vector<int> modes_;
  std::vector<IndexArray> from_;
  std::vector<IndexOutput> to_;
  MovedValues values_;
};

}  // namespace yoke::transpose
