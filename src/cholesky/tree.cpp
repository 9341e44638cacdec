#include "cholesky/tree.hpp"

#include <numeric>
#include <utility>

namespace yoke::cholesky {
namespace {

using ordering::Graph;

/// Liu's algorithm: column k becomes the parent of the root of each earlier neighbour's subtree.
std::vector<Vertex> find_parents(const Graph& graph, const Permutation& order) {
  const Permutation place = ordering::inverse(order);
  std::vector<Vertex> parent(graph.size(), none);
  std::vector<Vertex> shortcut(graph.size(), none);
  for (Vertex k = 0; k < graph.size(); ++k) {
    for (const Vertex neighbour : graph.neighbours(order[k])) {
      for (Vertex j = place[neighbour]; j != none && j < k;) {
        const Vertex next = std::exchange(shortcut[j], k);
        if (next == none) parent[j] = k;
        j = next;
      }
    }
  }
  return parent;
}

std::vector<Vertex> subtree_sizes(const std::vector<Vertex>& parent) {
  std::vector<Vertex> sizes(parent.size(), 1);
  for (Vertex j = 0; j < std::ssize(parent); ++j) {
    if (parent[j] != none) sizes[parent[j]] += sizes[j];
  }
  return sizes;
}

/// Each column's place in a postorder. Parents follow their children, so one pass backwards can
/// hand each subtree its range, with no recursion and no stack.
std::vector<Vertex> postorder_places(const std::vector<Vertex>& parent) {
  const auto n = static_cast<Vertex>(parent.size());
  const std::vector<Vertex> sizes = subtree_sizes(parent);
  std::vector<Vertex> places(n);
  std::vector<Vertex> free_end(n);  // of the part of a subtree's range that no child has yet
  Vertex forest_end = n;
  for (Vertex j = n - 1; j >= 0; --j) {
    Vertex& end = parent[j] == none ? forest_end : free_end[parent[j]];
    places[j] = free_end[j] = end - 1;
    end -= sizes[j];
  }
  return places;
}

/// Gilbert, Ng and Peyton's algorithm. Row i of L is a subtree of the tree, and a column's count is
/// the number of such subtrees that hold it. Each adds 1 at its leaves, and takes 1 away where the
/// paths from two successive leaves meet and above its root; the counts are the subtree sums.
std::vector<Vertex> column_counts(const Graph& graph, const EliminationTree& tree) {
  const Vertex n = graph.size();
  const Permutation place = ordering::inverse(tree.order);
  const std::vector<Vertex> sizes = subtree_sizes(tree.parent);
  std::vector<Vertex> counts(n);
  std::vector<Vertex> last_leaf(n, none);       // of each row's subtree
  std::vector<Vertex> last_neighbour(n, none);  // of each row
  std::vector<Vertex> merged_into(n);
  std::iota(merged_into.begin(), merged_into.end(), 0);
  const auto lowest_open_ancestor = [&](Vertex j) {
    while (merged_into[j] != j) j = merged_into[j] = merged_into[merged_into[j]];
    return j;
  };

  for (Vertex j = 0; j < n; ++j) {
    const Vertex first_descendant = j - sizes[j] + 1;
    if (sizes[j] == 1) ++counts[j];  // its own row's subtree is this one leaf
    for (const Vertex neighbour : graph.neighbours(tree.order[j])) {
      const Vertex i = place[neighbour];
      if (i < j || std::exchange(last_neighbour[i], j) >= first_descendant) continue;
      ++counts[j];
      const Vertex previous = std::exchange(last_leaf[i], j);
      if (previous != none) --counts[lowest_open_ancestor(previous)];
    }
    if (tree.parent[j] == none) continue;
    --counts[tree.parent[j]];
    merged_into[j] = tree.parent[j];
  }
  for (Vertex j = 0; j < n; ++j) {
    if (tree.parent[j] != none) counts[tree.parent[j]] += counts[j];
  }
  return counts;
}

}  // namespace

EliminationTree elimination_tree(const Graph& graph, const Permutation& order, Ordering method) {
  const Vertex n = graph.size();
  const std::vector<Vertex> parent = find_parents(graph, order);
  const std::vector<Vertex> places = postorder_places(parent);
  EliminationTree tree{method, Permutation(n), std::vector<Vertex>(n)};
  for (Vertex j = 0; j < n; ++j) {
    tree.order[places[j]] = order[j];
    tree.parent[places[j]] = parent[j] == none ? none : places[parent[j]];
  }
  tree.counts = column_counts(graph, tree);
  for (const Vertex count : tree.counts) {
    tree.entries += count;
    tree.flops += real_product(count, count);
  }
  return tree;
}

}  // namespace yoke::cholesky
