#include "sparse/ordering/graph.hpp"

#include <algorithm>
#include <ranges>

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
    for (const RowEntry& entry : transposed.row(v)) *next++ = entry.col;
    if (!upper) copy_column();
  });
  return graph;
}

Graph graph_of_triangle(std::span<const Index> column_starts, std::span<const Vertex> rows,
                        bool upper, int threads) {
  return graph_of_triangle(column_starts, rows, upper,
                           transpose_triangle(column_starts, rows, upper, threads), threads);
}

Graph graph_of_lists(Vertex n, int threads,
                     const std::function<void(Vertex, std::vector<Vertex>&)>& list) {
  threads = threads_for(Index{8} * n, threads);
  Graph graph(n);
  std::vector<std::vector<Vertex>> parts(parts_for(threads));
  for_each_task(std::ssize(parts), threads, [&](Index part, int) {
    const Range vertices = even_part(n, std::ssize(parts), part);
    std::vector<Vertex> all;
    std::vector<Vertex> own;
    std::vector<Vertex> merged;
    for (auto v = static_cast<Vertex>(vertices.begin); v < vertices.end; ++v) {
      own.clear();
      list(v, own);
      // A list mostly ends in a long run that is sorted already.
      const auto run =
          std::ranges::is_sorted_until(std::views::reverse(own), std::greater()).base();
      std::sort(own.begin(), run);
      merged.resize(own.size());
      std::merge(own.begin(), run, run, own.end(), merged.begin());
      const auto end = std::remove(merged.begin(), std::ranges::unique(merged).begin(), v);
      graph.starts[v] = end - merged.begin();
      all.insert(all.end(), merged.begin(), end);
    }
    parts[part] = std::move(all);
  });
  sizes_to_starts(graph.starts, threads);
  graph.indices.resize(graph.starts.back());
  for_each_task(std::ssize(parts), threads, [&](Index part, int) {
    const Index first = even_part(n, std::ssize(parts), part).begin;
    std::ranges::copy(parts[part], graph.indices.begin() + graph.starts[first]);
  });
  return graph;
}

Permutation inverse(const Permutation& order) {
  Permutation place(order.size());
  for (Vertex k = 0; k < std::ssize(order); ++k) place[order[k]] = k;
  return place;
}

}  // namespace yoke::ordering
