#include "ordering/graph.hpp"

#include <numeric>

namespace yoke::ordering {

Graph graph_of_triangle(std::span<const Index> column_starts, std::span<const Vertex> rows,
                        bool upper) {
  const auto n = static_cast<Vertex>(column_starts.size() - 1);
  const auto for_each_edge = [&](auto visit) {
    for (Vertex col = 0; col < n; ++col) {
      for (Index entry = column_starts[col]; entry < column_starts[col + 1]; ++entry) {
        const Vertex row = rows[entry];
        if (upper ? row < col : row > col) visit(row, col);
      }
    }
  };

  // next[v + 1] is where v's next neighbour goes, and so ends as the start of the following list.
  Array<Index> next(column_starts.size() + 1, 0);
  for_each_edge([&](Vertex a, Vertex b) {
    ++next[a + Index{2}];
    ++next[b + Index{2}];
  });
  std::partial_sum(next.begin(), next.end(), next.begin());
  Array<Vertex> adjacency(next.back());
  for_each_edge([&](Vertex a, Vertex b) {
    adjacency[next[a + 1]++] = b;
    adjacency[next[b + 1]++] = a;
  });
  next.pop_back();
  return {std::move(next), std::move(adjacency)};
}

Permutation inverse(const Permutation& order) {
  Permutation place(order.size());
  for (Vertex k = 0; k < std::ssize(order); ++k) place[order[k]] = k;
  return place;
}

}  // namespace yoke::ordering
