#include "sparse/ordering/graph.hpp"

#include <algorithm>

#include "core/parallel.hpp"

namespace yoke::ordering {

Graph graph_of_triangle(std::span<const Index> column_starts, std::span<const Vertex> rows,
                        bool upper, const TransposedTriangle& transposed, int threads) {
  threads = threads_for(std::ssize(column_starts) + column_starts.back(), threads);
  const auto for_each_vertex = [&](std::span<const Index> weights, auto visit) {
    for_each_task(threads, threads, [&](Index part, int) {
      const Range vertices = balanced_part(weights, threads, part);
      for (auto v = static_cast<Vertex>(vertices.begin); v < vertices.end; ++v) {
        visit(v, rows.subspan(column_starts[v], column_starts[v + 1] - column_starts[v]),
              [=](Vertex row) { return is_in_strict_triangle(row, v, upper); });
      }
    });
  };

  Graph graph(static_cast<Vertex>(column_starts.size() - 1));
  for_each_vertex(column_starts, [&](Vertex v, std::span<const Vertex> column, auto is_neighbour) {
    graph.starts[v] = std::ssize(transposed.row(v)) + std::ranges::count_if(column, is_neighbour);
  });
  sizes_to_starts(graph.starts, threads);
  graph.indices.resize(graph.starts.back());
  for_each_vertex(graph.starts, [&](Vertex v, std::span<const Vertex> column, auto is_neighbour) {
    Vertex* next = graph.indices.data() + graph.starts[v];
    const auto copy_column = [&] {
      const std::span own(next, std::ranges::copy_if(column, next, is_neighbour).out);
      if (!std::ranges::is_sorted(own)) std::ranges::sort(own);
      next += own.size();
    };
    if (upper) copy_column();
    for (const TransposedTriangle::Entry& entry : transposed.row(v)) *next++ = entry.col;
    if (!upper) copy_column();
  });
  return graph;
}

Graph graph_of_triangle(std::span<const Index> column_starts, std::span<const Vertex> rows,
                        bool upper, int threads) {
  return graph_of_triangle(column_starts, rows, upper,
                           transpose_triangle(column_starts, rows, upper, threads), threads);
}

Permutation inverse(const Permutation& order) {
  Permutation place(order.size());
  for (Vertex k = 0; k < std::ssize(order); ++k) place[order[k]] = k;
  return place;
}

}  // namespace yoke::ordering
