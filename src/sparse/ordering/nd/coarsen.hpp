#pragma once

#include "sparse/ordering/nd/mesh.hpp"
#include "sparse/ordering/nd/team.hpp"

namespace yoke::ordering::nd {

/// A coarse graph, and how the next finer one maps to it.
struct Level {
  CoarseMesh mesh;
  Scratch<Vertex> cluster_of;  ///< `none` for a vertex with no edges, which is left out
};

/// One step of Boruvka's algorithm: every vertex joins the neighbour that it is most strongly tied
/// to. That shrinks a graph three- or fourfold where a matching would halve it, and no vertex's
/// choice depends on another's, so the result is the same however the work is shared.
template <class Edge>
Level coarsen(Team& team, const Mesh<Edge>& fine, std::uint32_t seed);

}  // namespace yoke::ordering::nd
