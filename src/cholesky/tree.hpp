#pragma once

#include <vector>

#include "cholesky/pattern.hpp"
#include "yoke/ordering.hpp"

namespace yoke::cholesky {

inline constexpr Vertex none = -1;

/// The elimination tree of an ordering, with columns numbered in a postorder of it.
struct EliminationTree {
  Ordering method = Ordering::natural;
  Permutation order;
  std::vector<Vertex> parent;  ///< or `none`
  std::vector<Vertex> counts;  ///< the entries in each column of L, with the diagonal
  Index entries = 0;
  double flops = 0;  ///< the sum of the squared counts
};

/// In time nearly linear in the graph, however large the factor.
EliminationTree elimination_tree(const ordering::Graph& graph, const Permutation& order,
                                 Ordering method);

}  // namespace yoke::cholesky
