#pragma once

#include "sparse/ordering/nd/coarsen.hpp"

namespace yoke::ordering::nd {

/// A graph and its successive coarsenings. Coarsening is most of the work of a multilevel
/// bisection, so it is done once, and each side of a separator inherits its part of the levels.
struct Hierarchy {
  FineMesh fine;
  Scratch<Level> levels;
};

/// Adds levels until one has at most `size` vertices.
void deepen(Team& team, const FineMesh& fine, Scratch<Level>& levels, Vertex size,
            std::uint32_t seed);

/// The part of `whole` on `vertices`, which are in order, down to the first level with at most
/// `size` vertices. A cluster that the separator cuts keeps all its edges to other kept clusters.
/// Some may be spurious, which can make a coarse separator larger than it need be, but never
/// invalid.
Hierarchy inherit(Team& team, const Hierarchy& whole, Scratch<Vertex> vertices, Vertex size);

}  // namespace yoke::ordering::nd
