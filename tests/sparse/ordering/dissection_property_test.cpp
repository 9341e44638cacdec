// Unions of stars, cliques, paths, forests and the like, renumbered and joined by stray edges.

#include "sparse/ordering/graphs.hpp"
#include "sparse/ordering/methods.hpp"
#include "sparse/ordering/nd/bisect.hpp"
#include "support/property.hpp"

namespace yoke::test {
namespace {

namespace nd = ordering::nd;

Graph any_graph() {
  SplitMix random(any_between(0, 1'000'000));
  Edges edges;
  Vertex n = 0;
  for (int parts = any_between(0, 3); parts > 0; --parts) {
    const auto family = static_cast<Family>(any_between(0, family_count - 1));
    const Vertex size = any_between(0, family == Family::clique ? 60 : any_of<int>({8, 200, 900}));
    add_edges(edges, family, std::exchange(n, n + size), size, random);
  }
  for (int stray = n > 0 ? any_of<int>({0, 0, 3, 100}) : 0; stray > 0; --stray) {
    edges.emplace_back(random.below(n), random.below(n));
  }
  Permutation number = identity(n);
  if (any_between(0, 1) == 1) random.shuffle(number);
  for (auto& [a, b] : edges) std::tie(a, b) = std::pair(number[a], number[b]);
  return graph_of(n, edges);
}

nd::FineMesh mesh_of(const Graph& graph) {
  nd::FineMesh mesh{.edges = std::ssize(graph.indices)};
  for (Vertex v = 0; v < graph.size(); ++v) {
    const std::span<const Vertex> list = graph.neighbours(v);
    mesh.rows.push_back(nd::Row<Vertex>{list.data(), static_cast<Vertex>(list.size()), 1 + v % 3});
  }
  return mesh;
}

/// Bisects down to the smallest parts, each with the levels that it inherits.
void check_separators(nd::Team& team, nd::Hierarchy graphs) {
  const nd::FineMesh& mesh = graphs.fine;
  deepen(team, mesh, graphs.levels, 20, 1);
  nd::Separator separator = bisect(team, mesh, graphs.levels, {.trials = 2, .seed = 1});
  RC_ASSERT(std::ssize(separator.side) == mesh.size());
  std::array<nd::Scratch<Vertex>, 3> parts;
  Index weight = 0;
  for (Vertex v = 0; v < mesh.size(); ++v) {
    const nd::Side side = separator.side[v];
    parts.at(side).push_back(v);
    if (side == nd::middle) {
      weight += mesh[v].weight;
    } else {
      RC_ASSERT(std::ranges::none_of(
          mesh[v], [&](Vertex u) { return separator.side[u] == opposite(side); }));
    }
  }
  std::ranges::sort(separator.members);
  RC_ASSERT(std::ranges::equal(separator.members, parts[nd::middle]));
  RC_ASSERT(separator.weights[nd::middle] == weight);
  for (const nd::Side side : {nd::left, nd::right}) {
    if (std::ssize(parts[side]) < 30 || parts[opposite(side)].empty()) continue;
    check_separators(team, inherit(team, graphs, parts[side], 20));
  }
}

TEST(DissectionProperty, EverySeparatorSeparates) {
  expect_always([] {
    const Graph graph = any_graph();
    nd::Team::run(1, {}, [&](nd::Team& team) { check_separators(team, {mesh_of(graph)}); });
  });
}

TEST(DissectionProperty, ListsEachVertexOnce) {
  expect_always([] {
    const Graph graph = any_graph();
    RC_ASSERT(lists_each_once(ordering::nested_dissection(graph, {.effort = any_between(1, 2)}),
                              graph.size()));
  });
}

}  // namespace
}  // namespace yoke::test
