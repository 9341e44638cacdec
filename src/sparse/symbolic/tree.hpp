#pragma once

#include "sparse/matrix/pattern.hpp"
#include "sparse/ordering/graph.hpp"
#include "yoke/ordering.hpp"

namespace yoke::sparse {

inline constexpr Vertex none = -1;

/// The elimination tree of an ordering, with columns numbered in a postorder of it.
struct EliminationTree {
  Ordering method = Ordering::natural;
  Permutation order;
  Array<Vertex> parent;            ///< or `none`
  Array<Vertex> first_descendant;  ///< column j's subtree is from this to j
  Array<Vertex> earliest;          ///< of a column and its neighbours, the one ordered first
  Array<Vertex> counts;            ///< the entries in each column of L, with the diagonal
  Index entries = 0;
  double flops = 0;  ///< the sum of the squared counts

  [[nodiscard]] Vertex size() const { return static_cast<Vertex>(parent.size()); }
};

/// In time nearly linear in the graph, however large the factor. The result is the same for any
/// number of threads.
EliminationTree elimination_tree(const ordering::Graph& graph, const Permutation& order,
                                 Ordering method, int threads = 1);

}  // namespace yoke::sparse
