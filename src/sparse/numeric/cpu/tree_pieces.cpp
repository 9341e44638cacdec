#include "sparse/numeric/cpu/tree_pieces.hpp"

#include <algorithm>
#include <numeric>

namespace yoke::sparse {
namespace {

/// With fewer entries, a substitution takes less time than waking the other threads.
constexpr Index min_shared_entries = Index{1} << 17;

/// No subtree has more than 1 / min_subtrees of the factor's entries.
constexpr Index min_subtrees = 96;

/// But none is cut below some ten microseconds of work, since the levels above it cost more.
constexpr Index min_subtree_entries = Index{1} << 13;

}  // namespace

Index entries_of(const Symbolic& plan, Vertex first, Vertex last) {
  return plan.supernodes[last].offset + plan.supernodes[last].size() -
         plan.supernodes[first].offset;
}

std::vector<TreePiece> tree_pieces(const Symbolic& plan) {
  if (plan.stored_entries < min_shared_entries) return {{0, plan.count() - 1}};
  const Index limit = std::max(plan.stored_entries / min_subtrees, min_subtree_entries);
  Array<Vertex> first(plan.count());
  std::iota(first.begin(), first.end(), 0);
  for (Vertex s = 0; s < plan.count(); ++s) {
    const Vertex parent = plan.supernodes[s].parent;
    if (parent != none) first[parent] = std::min(first[parent], first[s]);
  }
  std::vector<TreePiece> pieces;
  for (Vertex s = plan.count() - 1; s >= 0; s = pieces.back().first - 1) {
    const bool is_top = entries_of(plan, first[s], s) > limit;
    pieces.push_back({is_top ? s : first[s], s, is_top ? 1 : 0});
  }
  std::ranges::reverse(pieces);

  for (auto child = pieces.begin(); child != pieces.end(); ++child) {
    const Vertex parent = plan.supernodes[child->last].parent;
    if (child->level == 0 || parent == none) continue;
    const auto above =
        parent == child->last + 1
            ? child + 1
            : std::ranges::lower_bound(child, pieces.end(), parent, {}, &TreePiece::last);
    above->level = std::max(above->level, child->level + 1);
  }
  return pieces;
}

}  // namespace yoke::sparse
