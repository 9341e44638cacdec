#pragma once

#include <vector>

#include "sparse/symbolic/symbolic.hpp"

namespace yoke::sparse {

/// A whole subtree, at level 0, or one supernode above those.
struct TreePiece {
  Vertex first = 0;
  Vertex last = 0;
  Vertex level = 0;  ///< greater than that of any piece below it
};

/// The entries of the panels from `first` to `last`.
Index entries_of(const Symbolic& plan, Vertex first, Vertex last);

/// The tree in pieces for threads to share, in postorder. They do not depend on the threads. A
/// small tree, or forest, is one piece.
std::vector<TreePiece> tree_pieces(const Symbolic& plan);

}  // namespace yoke::sparse
