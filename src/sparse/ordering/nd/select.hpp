#pragma once

#include <algorithm>
#include <numeric>

#include "sparse/ordering/nd/mesh.hpp"
#include "sparse/ordering/nd/team.hpp"

namespace yoke::ordering::nd {

/// The vertices below `count` for which `is_chosen` holds, in order. It is called once per vertex.
/// `work` is the total cost, in edge visits.
template <class Predicate>
Scratch<Vertex> select(Team& team, Vertex count, Index work, const Predicate& is_chosen) {
  const Index parts = team.parts_for(work);
  Scratch<Vertex> found(count);
  Scratch<Index> starts(parts + 1, 0);
  team.for_each(parts, [&](Index part) {
    const Range range = even_part(count, parts, part);
    Vertex* next = found.data() + range.begin;
    for (auto v = static_cast<Vertex>(range.begin); v < range.end; ++v) {
      *next = v;
      next += is_chosen(v) ? 1 : 0;
    }
    starts[part + 1] = next - (found.data() + range.begin);
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  if (parts == 1) {
    found.resize(starts.back());
    return found;
  }

  Scratch<Vertex> chosen(starts.back());
  team.for_ranges(parts, starts.back() / 8, [&](Range range) {
    for (Index part = range.begin; part < range.end; ++part) {
      std::copy_n(found.data() + even_part(count, parts, part).begin,
                  starts[part + 1] - starts[part], chosen.data() + starts[part]);
    }
  });
  return chosen;
}

/// Calls `visit(v)` for each vertex below `count`. `work` is the total cost, in edge visits.
template <class Visit>
void for_each_vertex(Team& team, Index count, Index work, const Visit& visit) {
  team.for_ranges(count, work, [&](Range range) {
    for (auto v = static_cast<Vertex>(range.begin); v < range.end; ++v) visit(v);
  });
}

inline Scratch<Vertex> filled(Team& team, Index count, Vertex value) {
  Scratch<Vertex> items(count);
  team.for_ranges(count, count / 8, [&](Range range) {
    std::fill(items.begin() + range.begin, items.begin() + range.end, value);
  });
  return items;
}

/// For each vertex below `count`, its place in `vertices`, or `absent`.
inline Scratch<Vertex> places_in(Team& team, const Scratch<Vertex>& vertices, Index count,
                                 Vertex absent = none) {
  Scratch<Vertex> places = filled(team, count, absent);
  for_each_vertex(team, std::ssize(vertices), std::ssize(vertices) / 2,
                  [&](Vertex k) { places[vertices[k]] = k; });
  return places;
}

/// `build(range, rows)` sets that range of the rows, and returns the storage of their edges.
template <class Edge, class Build>
Mesh<Edge> build_mesh(Team& team, Index size, Index work, const Build& build) {
  const Index parts = team.parts_for(work);
  team.poll_or_abort();
  Mesh<Edge> mesh{Scratch<Row<Edge>>(size), Scratch<Scratch<Edge>>(parts)};
  team.for_each(parts, [&](Index part) {
    mesh.storage[part] = build(even_part(size, parts, part), mesh.rows.data());
  });
  for (const Scratch<Edge>& edges : mesh.storage) mesh.edges += std::ssize(edges);
  return mesh;
}

}  // namespace yoke::ordering::nd
