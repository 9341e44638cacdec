#pragma once

#include "suite/harness.hpp"
#include "suite/sparse_rows.hpp"

namespace yoke::suite::bfs {

inline constexpr std::uint32_t unreached = 0xffff'ffff;

/// A search from vertex 0, on the harness's device. Row i lists the targets of the edges from i.
struct Search {
  Search(Harness& harness, const SparseRows& graph)
      : starts(harness.input<std::int32_t>(graph.starts)),
        neighbours(harness.input<std::int32_t>(graph.columns)),
        distances(harness.output<std::uint32_t>(graph.rows())),
        frontiers{harness.scratch<std::int32_t>(graph.rows()),
                  harness.scratch<std::int32_t>(graph.rows())} {}

  Data<std::int32_t> starts;
  Data<std::int32_t> neighbours;
  Data<std::uint32_t> distances;
  std::array<Data<std::int32_t>, 2> frontiers;  ///< of even levels, and of odd ones
};

Route on_cpu(const Harness& harness, const Search& search);

/// `lanes` work-items share the edges of a vertex.
Route by_shared_kernels(Harness& harness, const Search& search, Index lanes);

}  // namespace yoke::suite::bfs
