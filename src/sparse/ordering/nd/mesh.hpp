#pragma once

#include <cstdint>

#include "sparse/ordering/graph.hpp"
#include "sparse/ordering/nd/scratch.hpp"

namespace yoke::ordering::nd {

inline constexpr Vertex none = -1;

/// An edge of a coarse graph, which stands for `weight` edges of the finest.
struct HeavyEdge {
  Vertex to;
  std::uint32_t weight;

  operator Vertex() const { return to; }
};

constexpr std::uint32_t weight_of(Vertex /*edge*/) {
  return 1;
}
constexpr std::uint32_t weight_of(HeavyEdge edge) {
  return edge.weight;
}

/// A vertex: its edges, and the number of the matrix's rows that it stands for.
template <class Edge>
struct Row {
  const Edge* edges;
  Vertex degree;
  Vertex weight;

  [[nodiscard]] const Edge* begin() const { return edges; }
  [[nodiscard]] const Edge* end() const { return edges + degree; }
};

/// A graph whose rows may lie anywhere, with gaps between them. So threads can build one in a
/// single pass, without counting first.
template <class Edge>
struct Mesh {
  Scratch<Row<Edge>> rows;
  Scratch<Scratch<Edge>> storage;
  Index edges = 0;  ///< about the sum of the degrees

  [[nodiscard]] Vertex size() const { return static_cast<Vertex>(rows.size()); }
  [[nodiscard]] const Row<Edge>& operator[](Index v) const { return rows[v]; }
  /// What a pass over it costs, in edges.
  [[nodiscard]] Index work() const { return edges + 4 * Index{size()}; }
  [[nodiscard]] Index work_on(Index vertices) const {
    return (edges / (size() + 1) + 4) * vertices;
  }
};

using FineMesh = Mesh<Vertex>;
using CoarseMesh = Mesh<HeavyEdge>;

/// Hashes a vertex's number, to break ties independently of the numbering.
constexpr std::uint32_t scramble(std::uint32_t bits) {
  bits *= 0x9e37'79b1;
  return (bits ^ bits >> 15) * 0x85eb'ca6b;
}

}  // namespace yoke::ordering::nd
