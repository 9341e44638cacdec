#include "sparse/symbolic/amalgamation.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "sparse/symbolic/pairs.hpp"
#include "sparse/symbolic/tree_cut.hpp"

namespace yoke::sparse {
namespace {

double trapezoid(double width, double below) {
  return width * (width + 1) / 2 + width * below;
}

/// A supernode, with all that has been merged into it.
struct Node {
  Vertex width;
  Vertex below;
  double entries;  ///< that are not explicit zeros
};

/// Merging makes the child's columns as tall as the parent, which costs flops. It saves scattering
/// the child's update, which costs as much as many flops per entry, and the overhead of a
/// supernode.
bool worth_merging(const Node& child, const Node& parent) {
  constexpr double flops_per_scattered_entry = 60;
  constexpr double flops_per_supernode = 3000;
  const double width = child.width;
  const double before = child.below;
  const double after = parent.width + parent.below;
  const double extra_flops = width * (after - before) * (after + before + width);
  if (extra_flops > flops_per_scattered_entry * before * before + flops_per_supernode) return false;

  const double merged_width = width + parent.width;
  const double max_zeros = merged_width <= 32 ? 0.5 : 0.2;
  return child.entries + parent.entries >= (1 - max_zeros) * trapezoid(merged_width, parent.below);
}

/// A group lists the columns of its merged children, in order, and then its own. A bottom-up pass
/// finds each column's offset from its parent, and a top-down pass assigns its position.
class Amalgamation {
 public:
  Amalgamation(const EliminationTree& tree, std::span<const Vertex> partners, int threads)
      : tree_(tree),
        partners_(partners),
        cut_(tree, threads),
        columns_(tree.size()),
        homes_(tree.size()) {}

  Partition build() && {
    cut_.bottom_up([&] {
      return [&, children = std::vector<Vertex>()](Vertex j) mutable {
        if (is_continued(j)) {
          columns_[j].gap = 1;
        } else {
          close_supernode(j, children);
        }
      };
    });
    Partition partition{large_vector<Vertex>(tree_.size(), cut_.threads()), list_groups()};
    cut_.top_down([&](Vertex j) { place(j, partition); });
    name_columns(partition);
    if (!partners_.empty()) join_pairs(partition, partners_, may_sort(), cut_.threads());
    return partition;
  }

 private:
  struct Column {
    Vertex gap;      ///< offset before its parent in their group; 0 if it ends the group
    Vertex width;    ///< of the `Node` that ends here, if one does
    double entries;  ///< likewise
  };

  struct Home {
    Vertex group;
    Vertex place;
  };

  /// Column j + 1 continues j's supernode if it is j's parent and has the same rows.
  [[nodiscard]] bool is_continued(Vertex j) const {
    return tree_.parent[j] == j + 1 && tree_.counts[j] == tree_.counts[j + 1] + 1;
  }

  [[nodiscard]] bool is_paired_with_parent(Vertex j) const {
    return !partners_.empty() && partners_[tree_.order[j]] == tree_.order[tree_.parent[j]];
  }

  /// Sorting a group changes the pivots, so an order that the caller chose is left alone.
  [[nodiscard]] bool may_sort() const {
    return tree_.method != Ordering::natural && tree_.method != Ordering::given;
  }

  [[nodiscard]] Node node_at(Vertex last) const {
    return {columns_[last].width, tree_.counts[last] - 1, columns_[last].entries};
  }

  void close_supernode(Vertex last, std::vector<Vertex>& children) {
    Vertex first = last;
    while (first > 0 && is_continued(first - 1)) --first;
    Node node{last - first + 1, tree_.counts[last] - 1};
    node.entries = trapezoid(node.width, node.below);
    const auto for_each_child = [&](auto visit) {
      for (Vertex c = first - 1; c >= tree_.first_descendant[last];) {
        visit(c);
        c = tree_.first_descendant[c] - 1;
      }
    };

    children.clear();
    for_each_child([&](Vertex c) { children.push_back(c); });
    // The tallest child fits best.
    std::ranges::sort(children, {}, [&](Vertex c) { return std::pair(-tree_.counts[c], c); });
    for (const Vertex c : children) {
      if (!is_paired_with_parent(c) && !worth_merging(node_at(c), node)) continue;
      columns_[c].gap = 1;
      node.width += columns_[c].width;
      node.entries += columns_[c].entries;
    }
    Vertex end = first;
    for_each_child([&](Vertex c) {
      if (columns_[c].gap == 0) return;
      columns_[c].gap = tree_.parent[c] - end + 1;
      end -= columns_[c].width;
    });
    columns_[last] = {0, node.width, node.entries};
  }

  /// The supernodes that were not merged are the groups, and are still in postorder.
  Array<Group> list_groups() {
    const auto for_each_group = [&](Index part, auto visit) {
      const Range range = cut_.part(part);
      for (auto j = static_cast<Vertex>(range.begin); j < range.end; ++j) {
        if (columns_[j].gap == 0) visit(j);
      }
    };
    std::vector<Index> first_group(cut_.parts() + 1);
    std::vector<Index> first_column(cut_.parts() + 1);
    for_each_task(cut_.parts(), cut_.threads(), [&](Index part, int) {
      Index groups = 0;
      Index columns = 0;
      for_each_group(part, [&](Vertex j) {
        ++groups;
        columns += columns_[j].width;
      });
      first_group[part] = groups;
      first_column[part] = columns;
    });
    sizes_to_starts(first_group, 1);
    sizes_to_starts(first_column, 1);

    Array<Group> groups(first_group.back());
    for_each_task(cut_.parts(), cut_.threads(), [&](Index part, int) {
      auto g = static_cast<Vertex>(first_group[part]);
      auto first = static_cast<Vertex>(first_column[part]);
      for_each_group(part, [&](Vertex j) {
        homes_[j].group = g;
        groups[g] = {columns_[j].width, tree_.counts[j] - 1, none, first, g};
        first = groups[g++].end();
      });
    });
    return groups;
  }

  /// The partition's order temporarily holds tree columns; see `name_columns`.
  void place(Vertex j, Partition& partition) {
    Home& home = homes_[j];
    const Vertex parent = tree_.parent[j];
    if (columns_[j].gap == 0) {
      Group& group = partition.groups[home.group];
      if (parent != none) group.parent = homes_[parent].group;
      home.place = group.end() - 1;
    } else {
      home = {homes_[parent].group, homes_[parent].place - columns_[j].gap};
    }
    partition.order[home.place] = j;
  }

  /// Replaces the tree's columns by their unknowns, and sorts each wide group by their earliest
  /// neighbours. The rows that one descendant updates then lie close together, so that scattering
  /// it touches fewer cache lines and is more often one run.
  void name_columns(Partition& partition) const {
    constexpr Vertex narrowest = 32;
    const Index parts = 4 * parts_for(cut_.threads());
    for_each_task(parts, cut_.threads(), [&](Index part, int) {
      // The widest groups are the last, and should start first.
      const Range range = even_part(std::ssize(partition.groups), parts, parts - 1 - part);
      std::vector<std::uint64_t> keyed;
      for (const Group& group : std::span(partition.groups).subspan(range.begin, range.size())) {
        const std::span<Vertex> columns(&partition.order[group.first], group.width);
        if (!may_sort() || group.width < narrowest) {
          for (Vertex& j : columns) j = tree_.order[j];
          continue;
        }
        keyed.resize(group.width);
        std::ranges::transform(columns, keyed.begin(), [&](Vertex j) {
          return static_cast<std::uint64_t>(tree_.earliest[j]) << 32 | tree_.order[j];
        });
        std::ranges::sort(keyed);
        std::ranges::transform(keyed, columns.begin(),
                               [](std::uint64_t key) { return static_cast<Vertex>(key); });
      }
    });
  }

  const EliminationTree& tree_;
  std::span<const Vertex> partners_;
  TreeCut cut_;
  Array<Column> columns_;
  Array<Home> homes_;
};

}  // namespace

double Partition::entries() const {
  double total = 0;
  for (const Group& group : groups) total += trapezoid(group.width, group.below);
  return total;
}

std::pair<Index, Index> Partition::critical_path() const {
  std::vector<std::pair<Vertex, Vertex>> to_root(groups.size());
  std::pair<Index, Index> longest;
  for (Index g = std::ssize(groups) - 1; g >= 0; --g) {
    if (groups[g].parent != none) to_root[g] = to_root[groups[g].parent];
    longest.first = std::max<Index>(longest.first, to_root[g].first += groups[g].width);
    longest.second = std::max<Index>(longest.second, ++to_root[g].second);
  }
  return longest;
}

Partition amalgamate(const EliminationTree& tree, int threads, std::span<const Vertex> partners) {
  // A column costs about as much as 8 items of a simple loop.
  Partition partition =
      Amalgamation(tree, partners, threads_for(Index{8} * tree.size(), threads)).build();
  for (const Group& group : partition.groups) {
    if (group.parent == none) continue;
    Vertex& first = partition.groups[group.parent].first_descendant;
    first = std::min(first, group.first_descendant);
  }
  return partition;
}

}  // namespace yoke::sparse
