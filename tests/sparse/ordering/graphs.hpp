#pragma once

// Graphs to order, and plain references for what an ordering is worth.

#include <algorithm>
#include <numeric>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "core/random.hpp"
#include "gallery/gallery.hpp"
#include "sparse/ordering/graph.hpp"

namespace yoke::test {

using ordering::Graph;
using Edges = std::vector<std::pair<Vertex, Vertex>>;

/// Loops and repeats are dropped, and the lists are in the order given.
inline Graph graph_of(Vertex n, const Edges& edges) {
  std::vector<std::vector<Vertex>> lists(n);
  std::set<std::pair<Vertex, Vertex>> seen;
  for (const auto& [a, b] : edges) {
    if (a == b || !seen.insert(std::minmax(a, b)).second) continue;
    lists[a].push_back(b);
    lists[b].push_back(a);
  }
  Graph graph;
  for (const std::vector<Vertex>& list : lists) {
    graph.indices.insert(graph.indices.end(), list.begin(), list.end());
    graph.starts.push_back(std::ssize(graph.indices));
  }
  return graph;
}

inline Graph gallery_graph(const std::string& name) {
  const SparseMatrix a = io::generate(io::parse_model(name));
  return ordering::graph_of_triangle(
      a.starts, std::vector<Vertex>(a.indices.begin(), a.indices.end()), false);
}

enum class Family : std::uint8_t {
  no_edges,
  path,
  star,
  clique,
  forest,
  bipartite,
  band,
  random,
  twins
};
inline constexpr int family_count = 9;

/// Adds a member of the family on the vertices from `first` on.
inline void add_edges(Edges& edges, Family family, Vertex first, Vertex n, SplitMix& random) {
  const auto join = [&](Vertex a, Vertex b) { edges.emplace_back(first + a, first + b); };
  const auto join_range = [&](Vertex v, Vertex begin, Vertex end) {
    for (Vertex u = std::max(begin, 0); u < std::min(end, n); ++u) join(v, u);
  };
  for (Vertex v = 1; v < n; ++v) {
    switch (family) {
      case Family::no_edges:
        break;
      case Family::path:
        join(v, v - 1);
        break;
      case Family::star:
        join(v, 0);
        break;
      case Family::clique:
        join_range(v, v / 450 * 450, v);
        break;
      case Family::forest:
        if (random.below(20) > 0) join(v, random.below(v));
        break;
      case Family::bipartite:
        if (v >= 5) join_range(v, 0, 5);
        break;
      case Family::band:
        join_range(v, v - 4, v);
        break;
      case Family::random:
        for (int k = 0; k < 3; ++k) join(v, random.below(n));
        break;
      case Family::twins:
        join_range(v, v / 3 * 3 - 6, v);
        break;
    }
  }
}

inline Graph family_graph(Family family, Vertex n) {
  Edges edges;
  SplitMix random(1);
  add_edges(edges, family, 0, n, random);
  return graph_of(n, edges);
}

inline Permutation identity(Vertex n) {
  Permutation order(n);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

inline bool lists_each_once(Permutation order, Vertex n) {
  std::ranges::sort(order);
  return order == identity(n);
}

struct Fill {
  Index edges = 0;    ///< once elimination has joined the later neighbours of each vertex
  double flops = 0;   ///< the sum of the squared column counts
  Vertex height = 0;  ///< of the elimination tree
};

inline Fill fill_of(const Graph& graph, const Permutation& order) {
  const Permutation place = ordering::inverse(order);
  std::vector<std::vector<Vertex>> later(graph.size());
  std::vector<Vertex> heights(graph.size(), 1);
  Fill fill;
  for (Vertex k = 0; k < graph.size(); ++k) {
    std::vector<Vertex> rows = std::move(later[k]);
    for (const Vertex neighbour : graph.neighbours(order[k])) {
      if (place[neighbour] > k) rows.push_back(place[neighbour]);
    }
    std::ranges::sort(rows);
    rows.erase(std::ranges::unique(rows).begin(), rows.end());
    fill.edges += std::ssize(rows);
    fill.flops += real_product(rows.size() + 1, rows.size() + 1);
    fill.height = std::max(fill.height, heights[k]);
    if (rows.empty()) continue;
    later[rows.front()].insert(later[rows.front()].end(), rows.begin() + 1, rows.end());
    heights[rows.front()] = std::max(heights[rows.front()], heights[k] + 1);
  }
  return fill;
}

}  // namespace yoke::test
