#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "core/array.hpp"
#include "sparse/matrix/pattern.hpp"
#include "sparse/matrix/transposed_triangle.hpp"

namespace yoke::ordering {

/// An undirected graph with no loops, as the pattern of its adjacency matrix: each edge appears in
/// the lists of both its ends.
struct Graph : Pattern {
  Graph() = default;

  /// Its starts are yet to be set.
  explicit Graph(Vertex n) : Pattern{n, Array<Index>(n + 1)} {}

  [[nodiscard]] Vertex size() const { return cols(); }
  [[nodiscard]] std::span<const Vertex> neighbours(Vertex v) const {
    return {indices.data() + starts[v], indices.data() + starts[v + 1]};
  }
};

/// The graph of a symmetric matrix, from the entries of its strict lower or upper triangle. It is
/// the same for any number of threads, and its lists are sorted.
Graph graph_of_triangle(std::span<const Index> column_starts, std::span<const Vertex> rows,
                        bool upper, int threads = 1);

/// The same, for a caller that has the triangle's transpose already.
Graph graph_of_triangle(std::span<const Index> column_starts, std::span<const Vertex> rows,
                        bool upper, const TransposedTriangle& transposed, int threads);

/// The graph in which `list(v, neighbours)` appends v's neighbours, in any order and any number of
/// times. It may list v too.
Graph graph_of_lists(Vertex n, int threads,
                     const std::function<void(Vertex, std::vector<Vertex>&)>& list);

Permutation inverse(const Permutation& order);

}  // namespace yoke::ordering
