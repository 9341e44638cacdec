#pragma once

// A CSF tensor is transposed in three steps: its tree is expanded to coordinates, their modes are
// permuted, and the result is compressed. The last level holds coordinates already, so the first
// and the last step deal only with the inner levels. Nothing here checks its arguments.

#include <vector>

#include "core/array.hpp"
#include "sparse/transpose/job.hpp"

namespace yoke::transpose {

/// The coordinates of a tree's entries on the host, before and after the sort.
class FiberCoordinates {
 public:
  /// The most that this holds.
  static double bytes(const FiberJob& job);

  explicit FiberCoordinates(const FiberJob& job);

  void expand(int threads) const;
  [[nodiscard]] TensorJob sort() const;
  void compress(int threads) const;

 private:
  IndexOutput make_room(Index length);

  const FiberJob& job_;
  std::vector<Array<std::int32_t>> narrow_;
  std::vector<Array<Index>> wide_;
  std::vector<IndexOutput> expanded_;  ///< the inner levels
  std::vector<IndexArray> from_;
  std::vector<IndexOutput> to_;
};

}  // namespace yoke::transpose
