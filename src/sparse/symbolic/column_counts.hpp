#pragma once

#include "cholesky/tree.hpp"

namespace yoke::cholesky {

/// Sets the tree's `counts`, `entries` and `flops`. `place` is the inverse of its order.
void count_columns(const ordering::Graph& graph, const Array<Vertex>& place, EliminationTree& tree,
                   int threads);

}  // namespace yoke::cholesky
