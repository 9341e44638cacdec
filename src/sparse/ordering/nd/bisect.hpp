#pragma once

#include "sparse/ordering/nd/hierarchy.hpp"
#include "sparse/ordering/nd/separator.hpp"
#include "sparse/ordering/nd/team.hpp"

namespace yoke::ordering::nd {

/// A graph of this many vertices is not coarsened further.
inline constexpr Vertex coarsest_size = 120;

struct Search {
  int trials = 1;
  std::uint32_t seed = 0;
  /// Where degrees are uneven, a coarse separator's weight says little of the fine one within it.
  /// So no trial is dropped on the way up, unless the separators are so large that they are dear to
  /// refine.
  bool is_uneven = false;
};

/// A small separator that leaves sides of like weight, by the multilevel method: the best of
/// several trials on the last level, each with a coarsening of its own, refined on every level
/// above. One side is empty only if no separator was found, as in a clique.
Separator bisect(Team& team, const FineMesh& fine, const Scratch<Level>& levels,
                 const Search& search);

}  // namespace yoke::ordering::nd
