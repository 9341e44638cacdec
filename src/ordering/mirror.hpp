#pragma once

#include <span>

#include "ordering/graph.hpp"

namespace yoke::ordering {

/// The entries of a strict triangle, listed by rows: the half of the graph that the columns lack.
struct Mirror {
  struct Entry {
    Vertex col;
    Vertex rank;  ///< among the entries of that column
  };

  Array<Index> starts;
  Array<Entry> entries;

  /// In increasing order of their columns.
  [[nodiscard]] std::span<const Entry> row(Vertex v) const {
    return {entries.data() + starts[v], entries.data() + starts[v + 1]};
  }
};

Mirror mirror_of_triangle(std::span<const Index> column_starts, std::span<const Vertex> rows,
                          bool upper, int threads);

/// `graph_of_triangle`, for a caller that has the mirror already.
Graph graph_of_triangle(std::span<const Index> column_starts, std::span<const Vertex> rows,
                        bool upper, const Mirror& mirror, int threads);

}  // namespace yoke::ordering
