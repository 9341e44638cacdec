#include "ordering/graph.hpp"

#include <algorithm>

#include "core/lists.hpp"
#include "ordering/mirror.hpp"

namespace yoke::ordering {
namespace {

constexpr bool is_edge(Vertex row, Vertex col, bool upper) {
  return upper ? row < col : row > col;
}

/// The range of the rows that some columns have.
Range reach_of(std::span<const Index> starts, std::span<const Vertex> rows, Range cols) {
  auto least = static_cast<Vertex>(starts.size());
  Vertex most = -1;
  for (Index entry = starts[cols.begin]; entry < starts[cols.end]; ++entry) {
    least = std::min(least, rows[entry]);
    most = std::max(most, rows[entry]);
  }
  return {least, most + 1};
}

}  // namespace

Mirror mirror_of_triangle(std::span<const Index> column_starts, std::span<const Vertex> rows,
                          bool upper, int threads) {
  const Index n = std::ssize(column_starts) - 1;
  threads = threads_for(n + column_starts.back(), threads);
  Parts parts{std::vector<Range>(threads, {0, n}), column_starts.back()};
  if (threads > 1) {
    for_each_task(threads, threads, [&](Index part, int) {
      parts.reaches[part] =
          reach_of(column_starts, rows, balanced_part(column_starts, threads, part));
    });
  }
  Mirror mirror;
  fill_lists(n, parts, threads, mirror.starts, mirror.entries, [=](Index part, auto emit) {
    const Range cols = balanced_part(column_starts, threads, part);
    for (auto col = static_cast<Vertex>(cols.begin); col < cols.end; ++col) {
      const Vertex* const column = rows.data() + column_starts[col];
      const auto length = static_cast<Vertex>(column_starts[col + 1] - column_starts[col]);
      for (Vertex rank = 0; rank < length; ++rank) {
        if (is_edge(column[rank], col, upper)) emit(column[rank], Mirror::Entry{col, rank});
      }
    }
  });
  return mirror;
}

Graph graph_of_triangle(std::span<const Index> column_starts, std::span<const Vertex> rows,
                        bool upper, const Mirror& mirror, int threads) {
  threads = threads_for(std::ssize(column_starts) + column_starts.back(), threads);
  const auto for_each_vertex = [&](std::span<const Index> weights, auto visit) {
    for_each_task(threads, threads, [&](Index part, int) {
      const Range vertices = balanced_part(weights, threads, part);
      for (auto v = static_cast<Vertex>(vertices.begin); v < vertices.end; ++v) {
        visit(v, rows.subspan(column_starts[v], column_starts[v + 1] - column_starts[v]),
              [=](Vertex row) { return is_edge(row, v, upper); });
      }
    });
  };

  Graph graph{.starts = Array<Index>(column_starts.size())};
  for_each_vertex(column_starts, [&](Vertex v, std::span<const Vertex> column, auto is_neighbour) {
    graph.starts[v] = std::ssize(mirror.row(v)) + std::ranges::count_if(column, is_neighbour);
  });
  sizes_to_starts(graph.starts, threads);
  graph.adjacency.resize(graph.starts.back());
  for_each_vertex(graph.starts, [&](Vertex v, std::span<const Vertex> column, auto is_neighbour) {
    Vertex* next = graph.adjacency.data() + graph.starts[v];
    const auto copy_column = [&] {
      const std::span own(next, std::ranges::copy_if(column, next, is_neighbour).out);
      if (!std::ranges::is_sorted(own)) std::ranges::sort(own);
      next += own.size();
    };
    if (upper) copy_column();
    for (const Mirror::Entry& entry : mirror.row(v)) *next++ = entry.col;
    if (!upper) copy_column();
  });
  return graph;
}

Graph graph_of_triangle(std::span<const Index> column_starts, std::span<const Vertex> rows,
                        bool upper, int threads) {
  return graph_of_triangle(column_starts, rows, upper,
                           mirror_of_triangle(column_starts, rows, upper, threads), threads);
}

Permutation inverse(const Permutation& order) {
  Permutation place(order.size());
  for (Vertex k = 0; k < std::ssize(order); ++k) place[order[k]] = k;
  return place;
}

}  // namespace yoke::ordering
