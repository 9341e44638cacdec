// Row i of L is a subtree of the elimination tree, and a column's count is the number of such row
// subtrees that hold it. The parts of a `TreeCut` are counted by columns, and its top by rows.

#include "sparse/symbolic/column_counts.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <utility>

#include "sparse/symbolic/neighbours.hpp"
#include "sparse/symbolic/tree_cut.hpp"

namespace yoke::sparse {
namespace {

using ordering::Graph;

constexpr bool is_within(Vertex j, Vertex begin, Vertex end) {
  return static_cast<std::uint32_t>(j - begin) < static_cast<std::uint32_t>(end - begin);
}

class Counter {
 public:
  Counter(const Graph& graph, const Array<Vertex>& place, EliminationTree& tree, const TreeCut& cut)
      : graph_(graph),
        place_(place),
        tree_(tree),
        cut_(cut),
        top_(cut.top()),
        anchor_(top_.empty() ? 0 : tree.size()),
        merged_into_(tree.size()),
        last_neighbour_(tree.size()),
        scratch_(cut.threads() * top_.size()) {}

  void count() {
    for (Vertex t = 0; t < std::ssize(top_); ++t) anchor_[top_[t]] = t;
    fill_scratch(none);
    for_each_task(cut_.parts(), cut_.threads(), [&](Index part, int thread) {
      Neighbours neighbours(graph_, tree_.order, place_);
      cut_.for_each_subtree(part, [&](Vertex first, Vertex root) {
        count_subtree(first, root, neighbours, scratch_of(thread));
      });
    });
    if (!top_.empty()) count_top();
  }

 private:
  /// A run of the top in which each column is the parent of the one before.
  struct Path {
    Vertex begin;
    Vertex end;
    Vertex parent;  ///< in the top, of its last column
  };

  Vertex* scratch_of(Index thread) { return scratch_.data() + thread * std::ssize(top_); }

  void fill_scratch(Vertex value) {
    for_each_index(std::ssize(scratch_), cut_.threads(), [&](Index k) { scratch_[k] = value; });
  }

  Vertex lowest_open_ancestor(Vertex j) {
    while (merged_into_[j] != j) j = merged_into_[j] = merged_into_[merged_into_[j]];
    return j;
  }

  /// Gilbert, Ng and Peyton's algorithm. Each row subtree adds 1 at its leaves, and takes 1 away
  /// where the paths from two successive leaves meet and above its root; the counts are the subtree
  /// sums. Rows in the top of the tree are shared between threads, so each has its own
  /// `last_in_top`.
  void count_subtree(Vertex first, Vertex root, Neighbours& neighbours, Vertex* last_in_top) {
    Array<Vertex>& counts = tree_.counts;
    for (Vertex j = first; j <= root; ++j) {
      counts[j] = tree_.first_descendant[j] == j ? 1 : 0;  // its own row's subtree is this one leaf
      merged_into_[j] = j;
      last_neighbour_[j] = none;
    }
    if (const Vertex above = tree_.parent[root]; above != none) {
      std::fill(&anchor_[first], &anchor_[root] + 1, Vertex{anchor_[above]});
    }
    for (Vertex j = first; j <= root; ++j) {
      const Vertex first_descendant = tree_.first_descendant[j];
      for (const Vertex i : neighbours.after(j)) {
        Vertex& last = i <= root ? last_neighbour_[i] : last_in_top[anchor_[i]];
        const Vertex previous = std::exchange(last, j);
        if (is_within(previous, first_descendant, j)) continue;
        ++counts[j];
        if (is_within(previous, first, j)) --counts[lowest_open_ancestor(previous)];
      }
      if (j == root) break;
      counts[tree_.parent[j]] += counts[j] - 1;
      merged_into_[j] = tree_.parent[j];
    }
  }

  /// A row subtree holds each path from some lowest column up to the path's end, or to the row's
  /// own column. So it is enough to count how many rows enter a path at each column.
  void count_top() {
    find_paths();
    fill_scratch(0);
    for_each_task(cut_.parts(), cut_.threads(), [&](Index part, int thread) {
      Neighbours neighbours(graph_, tree_.order, place_);
      const Range rows = even_part(std::ssize(top_), cut_.parts(), part);
      for (auto t = static_cast<Vertex>(rows.begin); t < rows.end; ++t) {
        enter_paths(t, neighbours.before(top_[t]), scratch_of(thread));
      }
    });
    Vertex* const entering = scratch_of(0);
    for_each_range(std::ssize(top_), cut_.threads(), [&](Range range) {
      for (int thread = 1; thread < cut_.threads(); ++thread) {
        const Vertex* const more = scratch_of(thread);
        for (Index t = range.begin; t < range.end; ++t) entering[t] += more[t];
      }
    });
    for (const Path& path : paths_) {
      for (Vertex t = path.begin, rows = 0; t < path.end; ++t, --rows) {
        tree_.counts[top_[t]] = rows += entering[t];
      }
    }
  }

  void find_paths() {
    path_of_.resize(top_.size());
    for (Vertex t = 0, begin = 0; t < std::ssize(top_); ++t) {
      path_of_[t] = static_cast<std::uint8_t>(paths_.size());
      const Vertex above = tree_.parent[top_[t]];
      const Vertex parent = above == none ? none : anchor_[above];
      if (parent != t + 1) paths_.push_back({std::exchange(begin, t + 1), t + 1, parent});
    }
  }

  void enter_paths(Vertex row, std::span<const Vertex> earlier, Vertex* entering) const {
    static_assert(TreeCut::max_parts <= 64);
    std::array<Vertex, TreeCut::max_parts> lowest;  // NOLINT: filled below
    std::fill_n(lowest.begin(), path_of_[row] + 1, row);
    std::uint64_t entered = 0;
    const auto enter = [&](Vertex t) {
      const int path = path_of_[t];
      entered |= std::uint64_t{1} << path;
      lowest[path] = std::min(lowest[path], t);
    };
    enter(row);
    for (const Vertex j : earlier) enter(anchor_[j]);
    for (; entered != 0; entered &= entered - 1) {
      const int path = std::countr_zero(entered);
      ++entering[lowest[path]];
      if (path != path_of_[row]) enter(paths_[path].parent);
    }
  }

  const Graph& graph_;
  const Array<Vertex>& place_;
  EliminationTree& tree_;
  const TreeCut& cut_;
  std::span<const Vertex> top_;
  Array<Vertex> anchor_;  ///< the place in `top_` of a column, or else of its lowest ancestor there
  Array<Vertex> merged_into_;
  Array<Vertex> last_neighbour_;  ///< of each row
  Array<Vertex> scratch_;         ///< for each thread and column of the top
  std::vector<Path> paths_;       ///< one for each leaf of the top
  std::vector<std::uint8_t> path_of_;
};

/// Sums in fixed blocks, so that the rounding does not depend on the thread count.
void sum_counts(EliminationTree& tree, int threads) {
  const Index blocks = ceil_div(tree.size(), Index{1} << 13);
  std::vector<std::pair<Index, double>> sums(blocks);
  for_each_task(blocks, threads, [&](Index block, int) {
    const Range columns = even_part(tree.size(), blocks, block);
    Index entries = 0;
    double flops = 0;
    for (Index j = columns.begin; j < columns.end; ++j) {
      entries += tree.counts[j];
      flops += real_product(tree.counts[j], tree.counts[j]);
    }
    sums[block] = {entries, flops};
  });
  for (const auto& [entries, flops] : sums) {
    tree.entries += entries;
    tree.flops += flops;
  }
}

}  // namespace

void count_columns(const Graph& graph, const Array<Vertex>& place, EliminationTree& tree,
                   int threads) {
  tree.counts.resize(tree.size());
  // For a sparse band nearly all columns are in the top, and per-thread scratch would be far larger
  // than the graph.
  const TreeCut cut(tree, threads);
  if (threads * std::ssize(cut.top()) <= 2 * (graph.size() + std::ssize(graph.indices))) {
    Counter(graph, place, tree, cut).count();
  } else {
    Counter(graph, place, tree, TreeCut(tree, 1)).count();
  }
  sum_counts(tree, threads);
}

}  // namespace yoke::sparse
