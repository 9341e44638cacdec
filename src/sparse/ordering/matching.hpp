#pragma once

// Maximum-product matching, with the scaling that its dual variables give (Duff and Koster), and
// the 2 x 2 pivots that it suggests for a symmetric matrix (Duff and Pralet).

#include <functional>
#include <span>
#include <vector>

#include "sparse/ordering/graph.hpp"

namespace yoke::ordering {

/// A square matrix by its nonzero entries, each of which is about 2^exponent.
struct Magnitudes {
  Pattern pattern;
  Array<std::int32_t> exponents;
};

/// With row i multiplied by 2^row_exponents[i] and column j by 2^col_exponents[j], no entry has a
/// positive exponent, and each matched entry has an exponent of 0.
struct Matching {
  Permutation row_of;  ///< each column. Those that cannot be matched get the rows that are left.
  std::vector<Index> row_exponents;
  std::vector<Index> col_exponents;
  std::vector<Vertex> unmatched_rows;  ///< as many as the structural rank falls short
};

/// `poll` is called now and then, and may throw.
Matching match_maximum_product(const Magnitudes& matrix, const std::function<void()>& poll = {});

/// For each unknown of a symmetric matrix, the other unknown of its 2 x 2 pivot, or -1. Empty if
/// there is no pair. A cycle of odd length leaves its unknown with the greatest `diagonal` single.
std::vector<Vertex> pair_along_cycles(const Permutation& row_of, std::span<const double> diagonal);

/// The graph in which each pair is one vertex.
class PairedGraph {
 public:
  PairedGraph(const Graph& graph, std::span<const Vertex> partners, int threads);

  [[nodiscard]] const Graph& graph() const { return graph_; }

  /// An order of the unknowns, from one of this graph.
  [[nodiscard]] Permutation expand(const Permutation& order) const;

 private:
  std::span<const Vertex> partners_;
  std::vector<Vertex> firsts_;  ///< each vertex's lower unknown
  Graph graph_;
};

}  // namespace yoke::ordering
