#include "sparse/ordering/nd/hierarchy.hpp"

#include <atomic>

#include "sparse/ordering/nd/select.hpp"

namespace yoke::ordering::nd {
namespace {

Vertex relabelled(Vertex /*edge*/, Vertex to) {
  return to;
}
HeavyEdge relabelled(HeavyEdge edge, Vertex to) {
  return {to, edge.weight};
}

/// The subgraph induced by `vertices`. `places` maps each vertex to its index among them.
template <class Edge, class WeightOf>
Mesh<Edge> subgraph(Team& team, const Mesh<Edge>& mesh, const Scratch<Vertex>& vertices,
                    const Scratch<Vertex>& places, const WeightOf& weight_of) {
  const Index count = std::ssize(vertices);
  return build_mesh<Edge>(team, count, mesh.work_on(count), [&](Range range, Row<Edge>* rows) {
    Index room = 0;
    for (Index k = range.begin; k < range.end; ++k) room += mesh[vertices[k]].degree;
    Scratch<Edge> edges(room);
    Edge* next = edges.data();
    const Vertex* const place_of = places.data();
    for (Index k = range.begin; k < range.end; ++k) {
      Edge* const first = next;
      for (const Edge edge : mesh[vertices[k]]) {
        const Vertex to = place_of[edge];
        *next = relabelled(edge, to);
        next += to != none ? 1 : 0;
      }
      rows[k] = {first, static_cast<Vertex>(next - first), weight_of(vertices[k])};
    }
    edges.resize(next - edges.data());
    return edges;
  });
}

/// Restricts `level` to the clusters of `finer`, the subgraph on `vertices`. Replaces `vertices` by
/// the clusters that are kept.
template <class Edge>
Level inherit_level(Team& team, const Level& level, const Mesh<Edge>& finer,
                    Scratch<Vertex>& vertices) {
  const Vertex n = finer.size();
  Level part{.cluster_of = Scratch<Vertex>(n)};
  Scratch<Vertex> weights = filled(team, level.mesh.size(), 0);
  team.for_ranges(n, 2 * Index{n}, [&](Range range) {
    const bool is_alone = range.size() == n;
    for (Index k = range.begin; k < range.end; ++k) {
      const Vertex cluster = part.cluster_of[k] = level.cluster_of[vertices[k]];
      if (cluster == none) continue;
      if (is_alone) {
        weights[cluster] += finer[k].weight;
      } else {
        std::atomic_ref(weights[cluster]).fetch_add(finer[k].weight, std::memory_order_relaxed);
      }
    }
  });
  vertices =
      select(team, level.mesh.size(), level.mesh.size(), [&](Vertex c) { return weights[c] > 0; });
  const Scratch<Vertex> places = places_in(team, vertices, level.mesh.size());
  for_each_vertex(team, n, n, [&](Vertex k) {
    Vertex& cluster = part.cluster_of[k];
    if (cluster != none) cluster = places[cluster];
  });
  part.mesh = subgraph(team, level.mesh, vertices, places, [&](Vertex c) { return weights[c]; });
  return part;
}

}  // namespace

void deepen(Team& team, const FineMesh& fine, Scratch<Level>& levels, Vertex size,
            std::uint32_t seed) {
  while ((levels.empty() ? fine.size() : levels.back().mesh.size()) > size) {
    levels.push_back(levels.empty() ? coarsen(team, fine, seed)
                                    : coarsen(team, levels.back().mesh, seed));
    seed = scramble(seed + 1);
  }
}

Hierarchy inherit(Team& team, const Hierarchy& whole, Scratch<Vertex> vertices, Vertex size) {
  Hierarchy part{subgraph(team, whole.fine, vertices, places_in(team, vertices, whole.fine.size()),
                          [&](Vertex v) { return whole.fine[v].weight; })};
  for (const Level& level : whole.levels) {
    if (std::ssize(vertices) <= size) break;
    part.levels.push_back(part.levels.empty()
                              ? inherit_level(team, level, part.fine, vertices)
                              : inherit_level(team, level, part.levels.back().mesh, vertices));
  }
  return part;
}

}  // namespace yoke::ordering::nd
