// Liu's algorithm: column k becomes the parent of the root of each earlier neighbour's subtree.
//
// Threads take even parts of the order. A run of columns with no neighbour before the run depends
// on nothing else, so it is done at once. After a dissection that leaves only the separators that
// span a cut: the top. Threads filter the top's edges down to about one per column, and one thread
// then processes those.

#include "sparse/symbolic/tree.hpp"

#include <array>
#include <cstdint>
#include <ranges>
#include <utility>

#include "sparse/symbolic/column_counts.hpp"
#include "sparse/symbolic/neighbours.hpp"
#include "sparse/symbolic/tree_cut.hpp"

namespace yoke::sparse {
namespace {

using ordering::Graph;

/// A lossy set of vertex pairs: it may forget a pair.
class PairCache {
 public:
  /// Whether the pair may be new. Its members differ.
  bool insert(Vertex a, Vertex b) {
    const std::uint64_t pair = static_cast<std::uint64_t>(a) << 32 | static_cast<std::uint64_t>(b);
    return std::exchange(pairs_[pair * 0x9e3779b97f4a7c15 >> (64 - bits)], pair) != pair;
  }

 private:
  static constexpr int bits = 10;
  std::array<std::uint64_t, 1 << bits> pairs_{};
};

class TreeBuilder {
 public:
  TreeBuilder(const Graph& graph, const Permutation& order, int threads)
      : graph_(graph),
        order_(order),
        threads_(threads),
        parts_(TreeCut::parts_for(threads)),
        place_(places_in(order, threads)),
        parent_(order.size()),
        size_(order.size()),
        earliest_(order.size()),
        shortcut_(order.size()),
        proxy_(order.size()) {}

  EliminationTree build(Ordering method) && {
    for_each_task(std::ssize(parts_), threads_,
                  [&](Index k, int) { parts_[k] = link_part(columns_of(k)); });
    if (threads_ > 1) link_top();
    EliminationTree tree = renumbered(postorder_places());
    tree.method = method;
    count_columns(graph_, place_, tree, threads_);
    return tree;
  }

 private:
  struct Edge {
    Vertex earlier;
    Vertex later;
  };

  struct Part {
    std::vector<Vertex> top;
    std::vector<Vertex> unlinked;  ///< the top and the roots of the rest, in decreasing order
  };

  [[nodiscard]] Range columns_of(Index part) const {
    return even_part(graph_.size(), std::ssize(parts_), part);
  }

  void link(Vertex j, Vertex k) {
    while (j != k) {
      const Vertex next = std::exchange(shortcut_[j], k);
      if (next == none) {
        parent_[j] = k;
        size_[k] += size_[j];
        return;
      }
      j = next;
    }
  }

  Part link_part(Range columns) {
    Part part;
    Neighbours neighbours(graph_, order_, place_);
    auto run_start = static_cast<Vertex>(columns.begin);
    for (Vertex k = run_start; k < columns.end; ++k) {
      const std::span<const Vertex> earlier = neighbours.before(k);
      Vertex earliest = k;
      for (const Vertex j : earlier) earliest = std::min(earliest, j);
      parent_[k] = shortcut_[k] = none;
      size_[k] = 1;
      earliest_[k] = earliest;
      if (earliest < run_start) {
        part.top.push_back(k);
        run_start = k + 1;
        continue;
      }
      proxy_[k] = earliest == k ? k : proxy_[earliest];
      for (const Vertex j : earlier) link(proxy_[j], k);
    }
    for (auto j = static_cast<Vertex>(columns.end - 1); j >= columns.begin; --j) {
      proxy_[j] = parent_[j] == none ? j : proxy_[parent_[j]];
      if (parent_[j] == none) part.unlinked.push_back(j);
    }
    return part;
  }

  void link_top() {
    std::vector<Vertex> top;
    for (const Part& part : parts_) top.insert(top.end(), part.top.begin(), part.top.end());
    for (const Vertex k : top) proxy_[k] = proxy_[earliest_[k]];

    const Index shares = std::ssize(parts_);
    const auto share = [&](Index k) {
      const Range range = even_part(std::ssize(top), shares, k);
      return std::span(top).subspan(range.begin, range.size());
    };
    std::vector<std::vector<Edge>> joins(shares);
    for_each_task(shares, threads_, [&](Index k, int) { joins[k] = joining_edges(share(k)); });
    for (Index s = 0; s < shares; ++s) {
      auto edge = joins[s].begin();
      for (const Vertex k : share(s)) {
        link(proxy_[k], k);
        for (; edge != joins[s].end() && edge->later == k; ++edge) link(edge->earlier, k);
      }
    }
  }

  /// A column of the top is linked to its own proxy. Another of its edges matters only if it is the
  /// first to join that proxy to the neighbour's.
  [[nodiscard]] std::vector<Edge> joining_edges(std::span<const Vertex> columns) const {
    Neighbours neighbours(graph_, order_, place_);
    PairCache joined;
    std::vector<Edge> edges;
    for (const Vertex k : columns) {
      const Vertex own = proxy_[k];
      for (const Vertex j : neighbours.before(k)) {
        if (proxy_[j] != own && joined.insert(own, proxy_[j])) edges.push_back({proxy_[j], k});
      }
    }
    return edges;
  }

  /// Each column's place in a postorder. Parents follow their children, so one pass backwards can
  /// hand each subtree its range, with no recursion and no stack.
  Array<Vertex> postorder_places() {
    Array<Vertex> places = std::move(proxy_);
    Array<Vertex>& free_end = shortcut_;  // the end of each subtree's unassigned range
    const auto take = [&](Vertex j, Vertex& end) {
      places[j] = free_end[j] = end - 1;
      end -= size_[j];
    };
    Vertex forest_end = graph_.size();
    for (const Part& part : std::views::reverse(parts_)) {
      for (const Vertex j : part.unlinked) {
        take(j, parent_[j] == none ? forest_end : free_end[parent_[j]]);
      }
    }
    for_each_task(std::ssize(parts_), threads_, [&](Index k, int) {
      const Range columns = columns_of(k);
      auto placed = parts_[k].unlinked.begin();
      for (auto j = static_cast<Vertex>(columns.end - 1); j >= columns.begin; --j) {
        if (placed != parts_[k].unlinked.end() && *placed == j) {
          ++placed;
        } else {
          take(j, free_end[parent_[j]]);
        }
      }
    });
    return places;
  }

  /// The tree in its new numbering, which `place_` follows.
  EliminationTree renumbered(const Array<Vertex>& places) {
    const Vertex n = graph_.size();
    EliminationTree tree{.order = large_vector<Vertex>(n, threads_),
                         .parent = std::move(shortcut_),
                         .first_descendant = Array<Vertex>(n),
                         .earliest = Array<Vertex>(n)};
    for_each_index(n, threads_, [&](Index j) {
      const Vertex k = places[j];
      tree.order[k] = order_[j];
      tree.parent[k] = parent_[j] == none ? none : places[parent_[j]];
      tree.first_descendant[k] = k - size_[j] + 1;
      tree.earliest[k] = places[earliest_[j]];
    });
    for_each_index(n, threads_, [&](Index v) { place_[v] = places[place_[v]]; });
    parent_ = Array<Vertex>();
    size_ = Array<Vertex>();
    tree.counts = std::move(earliest_);
    return tree;
  }

  const Graph& graph_;
  const Permutation& order_;
  int threads_;
  std::vector<Part> parts_;
  Array<Vertex> place_;
  Array<Vertex> parent_;
  Array<Vertex> size_;  ///< of each subtree
  Array<Vertex> earliest_;
  Array<Vertex> shortcut_;  ///< to an ancestor
  /// A representative that is in the same subtree as this column by the time a later column looks
  /// it up. Many columns share one, so most edges to it are found to be linked already.
  Array<Vertex> proxy_;
};

}  // namespace

EliminationTree elimination_tree(const Graph& graph, const Permutation& order, Ordering method,
                                 int threads) {
  threads = threads_for(graph.size() + std::ssize(graph.indices), threads);
  return TreeBuilder(graph, order, threads).build(method);
}

}  // namespace yoke::sparse
