#pragma once

#include "sparse/symbolic/tree.hpp"

namespace yoke::sparse {

/// Sets the tree's `counts`, `entries` and `flops`. `place` is the inverse of its order.
void count_columns(const ordering::Graph& graph, const Array<Vertex>& place, EliminationTree& tree,
                   int threads);

}  // namespace yoke::sparse
