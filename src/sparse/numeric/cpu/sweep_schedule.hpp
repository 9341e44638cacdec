#pragma once

#include <algorithm>
#include <vector>

#include "sparse/symbolic/symbolic.hpp"

namespace yoke::sparse {

/// The tasks of a forward and of a backward substitution. Threads start them in order, and each
/// waits only for the unknowns that it reads. They do not depend on the threads, so solves are
/// bitwise reproducible.
///
/// A task writes only its own unknowns. Going forward, what it adds to other rows is kept in
/// partial sums, which the owners of those rows subtract in a fixed order.
struct SweepSchedule {
  /// Either whole supernodes, which are subtrees or a path, or a block of one large supernode.
  struct Task {
    Vertex first = 0;
    Vertex last = 0;
    /// Of the panel; empty for whole supernodes. Going back, a block of the square takes those
    /// columns, and a block below it has nothing to do.
    Range block;
    Range sums;
  };

  /// The partial sums of one task that belong to another.
  struct Input {
    Index source = 0;
    Range sums;
  };

  std::vector<Task> tasks;             ///< in the order of the columns
  std::vector<Vertex> first_unknowns;  ///< of each task
  std::vector<Vertex> sum_rows;        ///< increasing within a task
  std::vector<Index> input_starts;
  std::vector<Input> inputs;
  std::vector<Vertex> forward_order;
  std::vector<Vertex> backward_order;
  bool is_parallel = false;  ///< or else the tasks mostly wait for each other

  /// The task that solves for an unknown.
  [[nodiscard]] Index owner_of(Index unknown) const {
    return std::ranges::upper_bound(first_unknowns, unknown) - first_unknowns.begin() - 1;
  }
};

SweepSchedule schedule_sweeps(const Symbolic& plan);

}  // namespace yoke::sparse
