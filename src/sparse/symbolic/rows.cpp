// The rows below a group are those of its own entries and of its children, as far as they lie past
// its last column.
//
// Threads take even parts of the columns, and finish the groups whose subtrees lie within a part.
// For the other groups they collect the row indices, so that one thread can finish those groups
// without reading the matrix.

#include "sparse/symbolic/rows.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

#include "sparse/symbolic/permuted_columns.hpp"
#include "sparse/symbolic/tree_cut.hpp"

namespace yoke::sparse {
namespace {

/// A set of rows, as bits. Rows come in clusters, so few words are in use, and only those have to
/// be sorted to list it in order.
class RowSet {
 public:
  static Index words_for(Vertex n) { return n / 64 + 2; }

  /// Both arrays have `words_for(n)` items, and `words` is zero whenever the set is empty.
  RowSet(std::uint64_t* words, Vertex* used) : words_(words), used_(used), used_end_(used) {}

  void insert(Vertex row) {
    const std::uint64_t word = words_[row >> 6];
    *used_end_ = row >> 6;
    used_end_ += word == 0;
    words_[row >> 6] = word | std::uint64_t{1} << (row & 63);
  }

  /// A long column mostly repeats the rows of those before it, and then it is faster to test a bit
  /// before setting it.
  void insert(std::span<const Vertex> rows) {
    const bool look_first = rows.size() > short_list;
    for (const Vertex row : rows) {
      if (!look_first || (words_[row >> 6] >> (row & 63) & 1) == 0) insert(row);
    }
  }

  /// Empties the set, and writes its rows from `first` on in increasing order.
  template <class Output>
  void move_to(Output output, Vertex first) {
    std::sort(used_, used_end_);
    for (const Vertex w : std::span(used_, std::exchange(used_end_, used_))) {
      std::uint64_t word = std::exchange(words_[w], 0);
      if (w < first >> 6) continue;
      if (w == first >> 6) word &= ~std::uint64_t{0} << (first & 63);
      for (; word != 0; word &= word - 1) *output++ = w * 64 + std::countr_zero(word);
    }
  }

 private:
  std::uint64_t* words_;
  Vertex* used_;
  Vertex* used_end_;
};

class RowFinder {
 public:
  RowFinder(const Triangle& matrix, std::span<const Group> groups, const Array<Vertex>& place,
            Symbolic& plan, int threads)
      : matrix_(matrix),
        groups_(groups),
        place_(place),
        plan_(plan),
        threads_(threads),
        words_per_set_(round_up(RowSet::words_for(plan.n()), 16)),
        words_(threads * words_per_set_),
        used_(words_.size()) {}

  void find() {
    for_each_index(std::ssize(words_), threads_, [&](Index w) { words_[w] = 0; });
    std::vector<Unfinished> parts(TreeCut::parts_for(threads_));
    for_each_task(std::ssize(parts), threads_, [&](Index k, int thread) {
      parts[k] = read_columns(even_part(plan_.n(), std::ssize(parts), k), set_of(thread));
    });
    RowSet set = set_of(0);
    for (const Unfinished& part : parts) {
      auto row = part.rows.begin();
      for (const Share& share : part.shares) {
        for (; row != part.rows.begin() + share.rows_end; ++row) set.insert(*row);
        if (share.is_last) finish(share.group, set);
      }
    }
  }

 private:
  /// A group's columns within one part.
  struct Share {
    Vertex group;
    bool is_last;
    Index rows_end;
  };

  struct Unfinished {
    std::vector<Share> shares;
    std::vector<Vertex> rows;
  };

  RowSet set_of(int thread) {
    return {&words_[thread * words_per_set_], &used_[thread * words_per_set_]};
  }

  [[nodiscard]] std::span<Vertex> rows_below(const Group& group) const {
    const Supernode& last_piece = plan_.supernodes[plan_.supernode_of[group.end() - 1]];
    return {plan_.rows.data() + last_piece.first_row, static_cast<std::size_t>(group.below)};
  }

  Unfinished read_columns(Range range, RowSet set) {
    Unfinished left;
    PermutedColumns columns(matrix_, plan_.order, place_);
    auto g = static_cast<Vertex>(std::ranges::upper_bound(groups_, range.begin, {}, &Group::end) -
                                 groups_.begin());
    for (auto j = static_cast<Vertex>(range.begin); j < range.end; ++g) {
      const Group& group = groups_[g];
      for (; j < std::min<Index>(group.end(), range.end); ++j) {
        const std::span<const Vertex> rows = columns.rows_of(j);
        plan_.placement_starts[j] = std::ssize(rows);
        set.insert(rows);
      }
      const bool is_last = j == group.end();
      if (is_last && groups_[group.first_descendant].first >= range.begin) {
        finish(g, set);
      } else {
        set.move_to(std::back_inserter(left.rows), group.end());
        left.shares.push_back({g, is_last, std::ssize(left.rows)});
      }
    }
    return left;
  }

  /// `set` has the rows of the group's own entries.
  void finish(Vertex g, RowSet& set) const {
    const Group& group = groups_[g];
    for (Vertex c = g - 1; c >= group.first_descendant; c = groups_[c].first_descendant - 1) {
      const std::span<const Vertex> rows = rows_below(groups_[c]);
      for (auto row = rows.rbegin(); row != rows.rend() && *row >= group.end(); ++row) {
        set.insert(*row);
      }
    }
    set.move_to(rows_below(group).data(), group.end());
  }

  const Triangle& matrix_;
  std::span<const Group> groups_;
  const Array<Vertex>& place_;
  Symbolic& plan_;
  int threads_;
  Index words_per_set_;
  Array<std::uint64_t> words_;
  Array<Vertex> used_;
};

}  // namespace

void find_rows(const Triangle& matrix, std::span<const Group> groups, const Array<Vertex>& place,
               Symbolic& plan, int threads) {
  plan.placement_starts.resize(plan.n() + 1);
  RowFinder(matrix, groups, place, plan, threads).find();
  sizes_to_starts(plan.placement_starts, threads);
}

}  // namespace yoke::sparse
