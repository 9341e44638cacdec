#pragma once

#include <vector>

#include "sparse/symbolic/symbolic.hpp"

namespace yoke::sparse {

/// The order of a forward substitution; a backward one takes the stages in reverse. The first stage
/// holds whole subtrees, and the supernodes above those go level by level. It does not depend on
/// the threads, so solves are bitwise reproducible.
struct SweepSchedule {
  /// Supernodes that one thread takes in order. In a stage with others they form a subtree, so all
  /// that they add to later rows goes to the rows below the last: one sum each, from `first_sum`
  /// on.
  struct Run {
    Vertex first = 0;
    Vertex last = 0;
    Index first_sum = 0;
  };

  /// Runs that do not depend on each other.
  struct Stage {
    Range runs;
    Index entries = 0;
    Index max_entries = 0;  ///< of any run, or of any supernode on a path
  };

  std::vector<Run> runs;
  std::vector<Stage> stages;
  Index max_sums = 0;  ///< of any stage
};

SweepSchedule schedule_sweeps(const Symbolic& plan);

}  // namespace yoke::sparse
