#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/array.hpp"
#include "transpose/mirror.hpp"

namespace yoke::ordering {

/// Vertices have 32 bits, which halves the traffic of every pass over a graph. Edges have 64.
using Vertex = std::int32_t;

/// An undirected graph with no loops: each edge stands in the lists of both its ends.
struct Graph {
  Array<Index> starts = {0};
  Array<Vertex> adjacency;

  [[nodiscard]] Vertex size() const { return static_cast<Vertex>(starts.size() - 1); }
  [[nodiscard]] std::span<const Vertex> neighbours(Vertex v) const {
    return {adjacency.data() + starts[v], adjacency.data() + starts[v + 1]};
  }
};

/// The graph of a symmetric matrix, from the entries of its strict lower or upper triangle. It is
/// the same for any number of threads, and its lists are sorted.
Graph graph_of_triangle(std::span<const Index> column_starts, std::span<const Vertex> rows,
                        bool upper, int threads = 1);

/// The same, for a caller that has the triangle's mirror already.
Graph graph_of_triangle(std::span<const Index> column_starts, std::span<const Vertex> rows,
                        bool upper, const transpose::Mirror& mirror, int threads);

/// Vertex `order[k]` is eliminated kth.
using Permutation = std::vector<Vertex>;

Permutation inverse(const Permutation& order);

}  // namespace yoke::ordering
