#pragma once

#include "ordering/nd/hierarchy.hpp"
#include "ordering/nd/separator.hpp"
#include "ordering/nd/team.hpp"

namespace yoke::ordering::nd {

/// A graph of this many vertices is not coarsened further.
inline constexpr Vertex coarsest_size = 120;

/// A small separator that leaves sides of like weight, by the multilevel method: the best of
/// `trials` on the last level, each with a coarsening of its own, refined on every level above. One
/// side is empty only if no separator was found, as in a clique.
Separator bisect(Team& team, const FineMesh& fine, const Scratch<Level>& levels, int trials,
                 std::uint32_t seed);

}  // namespace yoke::ordering::nd
