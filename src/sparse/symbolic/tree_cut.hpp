#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "core/parallel.hpp"
#include "sparse/symbolic/tree.hpp"

namespace yoke::sparse {

/// A postordered tree, cut into even parts for threads. A column whose subtree lies within one part
/// belongs to that part. The others, the ancestors of the cuts, are the top: after a dissection,
/// the first few levels of separators.
class TreeCut {
 public:
  static constexpr Index max_parts = 64;

  /// More parts would balance the threads better, but make the top larger.
  static Index parts_for(int threads) {
    return threads == 1 ? 1 : std::min(Index{2} * threads, max_parts);
  }

  TreeCut(const EliminationTree& tree, int threads)
      : tree_(tree), threads_(threads), parts_(parts_for(threads)) {
    for (Index k = 1; k < parts_; ++k) {
      const Range columns = part(k);
      if (columns.begin == 0) continue;
      for (Vertex j = tree.parent[columns.begin - 1]; j != none && j < columns.end;
           j = tree.parent[j]) {
        top_.push_back(j);
      }
    }
  }

  [[nodiscard]] int threads() const { return threads_; }
  [[nodiscard]] Index parts() const { return parts_; }
  [[nodiscard]] Range part(Index k) const { return even_part(tree_.size(), parts_, k); }

  /// In increasing order. As a tree of its own it has fewer leaves than there are parts.
  [[nodiscard]] std::span<const Vertex> top() const { return top_; }

  /// Calls `visit(first, root)` for each of the largest subtrees within a part.
  template <class Visit>
  void for_each_subtree(Index k, Visit visit) const {
    const Range columns = part(k);
    for (auto root = static_cast<Vertex>(columns.end - 1); root >= columns.begin; --root) {
      const Vertex first = tree_.first_descendant[root];
      if (first < columns.begin) continue;
      visit(first, root);
      root = first;
    }
  }

  /// Visits every column after its children, with a visitor that `make_visit()` gives each task.
  template <class MakeVisit>
  void bottom_up(MakeVisit make_visit) const {
    for_each_task(parts_, threads_, [&](Index k, int) {
      auto visit = make_visit();
      for_each_subtree(k, [&](Vertex first, Vertex root) {
        for (Vertex j = first; j <= root; ++j) visit(j);
      });
    });
    std::ranges::for_each(top_, make_visit());
  }

  /// Visits every column after its parent.
  template <class Visit>
  void top_down(Visit visit) const {
    std::for_each(top_.rbegin(), top_.rend(), visit);
    for_each_task(parts_, threads_, [&](Index k, int) {
      for_each_subtree(k, [&](Vertex first, Vertex root) {
        for (Vertex j = root; j >= first; --j) visit(j);
      });
    });
  }

 private:
  const EliminationTree& tree_;
  int threads_;
  Index parts_;
  std::vector<Vertex> top_;
};

}  // namespace yoke::sparse
