#pragma once

#include <cstdint>
#include <vector>

#include "sparse/numeric/elimination.hpp"
#include "sparse/symbolic/symbolic.hpp"

namespace yoke::sparse {

/// A piece of a left-looking factorization that one thread does alone.
struct CpuTask {
  enum class Kind : std::uint8_t {
    subtrees,  ///< all of the supernodes `rows`, from start to finish
    assemble,  ///< a tile of a panel: the matrix's entries, minus its descendants' updates
    factor,    ///< the square of `cols`
    solve,     ///< `rows` under the factored square of `cols`
    update,    ///< a tile, minus the product of the panel's own columns `depth`
  };

  Kind kind = Kind::subtrees;
  Vertex supernode = 0;
  Range rows;
  Range cols;
  Range depth;
  double cost = 0;
  Index stage = 0;            ///< as the number of tasks in all earlier ones
  bool then_factors = false;  ///< the tile is a square, and this is its last update
};

/// Stages, which `TaskGraph` lets overlap. The tasks of one stage are independent, the costliest
/// first.
///
/// The first stage holds whole subtrees, several for each thread. The supernodes above those go
/// level by level, cut into tiles. No entry is ever written by two tasks of a stage, and each gets
/// its updates in a fixed order, so the result does not depend on which thread does what.
///
/// Tiles cost too much for a few milliseconds of small supernodes. Those get one stage
/// that is a pipeline: threads start its tasks in order, and wait for each update's source.
struct CpuSchedule {
  std::vector<CpuTask> tasks;  ///< stage by stage
  double cost = 0;             ///< in flops, with allowances for memory traffic
  bool is_pipeline = false;
};

CpuSchedule schedule_for_cpu(const Symbolic& plan, Elimination elimination, int threads);

}  // namespace yoke::sparse
