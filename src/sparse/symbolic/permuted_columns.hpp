#pragma once

#include <cstdint>
#include <span>
#include <utility>

#include "sparse/symbolic/neighbours.hpp"
#include "sparse/symbolic/symbolic.hpp"

namespace yoke::sparse {

/// One thread's view of the lower triangle of P M P' and, if M is given whole, of its upper
/// triangle mirrored. It is fastest when columns are accessed in order.
class PermutedColumns {
 public:
  PermutedColumns(const Triangle& matrix, const Permutation& order, const Array<Vertex>& place)
      : pattern_(matrix.pattern),
        transposed_(matrix.transposed),
        upper_(matrix.upper),
        is_whole_(matrix.is_whole),
        order_(order),
        place_(place.data()) {}

  /// The rows of column j's entries, in no order. They are valid until the next call.
  std::span<const Vertex> rows_of(Vertex j) {
    prefetch_after(j, false);
    const std::size_t count = select(j, [](Index, Vertex) {}).second;
    return {rows_.data(), count};
  }

  /// Calls `visit(i, source)` for each entry of column j, with `source` as in a `Placement`.
  template <class Visit>
  void for_each_in(Vertex j, Visit visit) {
    prefetch_after(j, true);
    const auto [own, all] = select(j, [&](Index at, Vertex rank) { ranks_[at] = rank; });
    const Index start = pattern_.starts[order_[j]];
    const RowEntry* const mirrored = transposed_.row(order_[j]).data();
    for (std::size_t k = 0; k < own; ++k) visit(rows_[k], start + ranks_[k]);
    for (std::size_t k = own; k < all; ++k) {
      const auto [col, rank] = mirrored[ranks_[k]];
      visit(rows_[k], ~(pattern_.starts[col] + rank));
    }
  }

 private:
  /// Picks the rows of column j without a branch, which would be mispredicted half of the time.
  /// Returns how many come from the caller's column, and the total including those from its row.
  template <class Note>
  std::pair<std::size_t, std::size_t> select(Vertex j, Note note) {
    const Vertex v = order_[j];
    const std::span<const Vertex> own = column(v);
    const std::span<const RowEntry> mirrored = transposed_.row(v);
    if (own.size() + mirrored.size() > rows_.size()) {
      rows_.resize(own.size() + mirrored.size() + 64);
      ranks_.resize(rows_.size());
    }
    // Of the caller's column, only the rows within the triangle count.
    const auto first_read = static_cast<std::uint32_t>(upper_ || is_whole_ ? 0 : v);
    const auto read = static_cast<std::uint32_t>(upper_ ? v + 1 : pattern_.rows) - first_read;
    Index count = 0;
    for (Vertex k = 0; k < std::ssize(own); ++k) {
      const bool is_read = own[k] - first_read < read;
      const Vertex i = rows_[count] = place_[own[k]];
      note(count, k);
      count += is_read & (i >= j);
    }
    const Index from_own = count;
    for (Vertex k = 0; k < std::ssize(mirrored); ++k) {
      const Vertex i = rows_[count] = place_[mirrored[k].col];
      note(count, k);
      count += i > j;
    }
    return {from_own, count};
  }

  [[nodiscard]] std::span<const Vertex> column(Vertex v) const {
    return {pattern_.indices.data() + pattern_.starts[v],
            pattern_.indices.data() + pattern_.starts[v + 1]};
  }

  /// As in `Neighbours`.
  [[gnu::always_inline]] void prefetch_after(Vertex j, bool sources) const {
    if (j + 24 >= std::ssize(order_)) return;
    __builtin_prefetch(&pattern_.starts[order_[j + 24]]);
    __builtin_prefetch(&transposed_.starts[order_[j + 24]]);
    prefetch_ends(column(order_[j + 16]));
    prefetch_ends(transposed_.row(order_[j + 16]));
    const Vertex soon = order_[j + 8];
    if (column(soon).size() + transposed_.row(soon).size() > short_list) return;
    for (const Vertex v : column(soon)) __builtin_prefetch(&place_[v]);
    for (const auto [v, rank] : transposed_.row(soon)) {
      __builtin_prefetch(&place_[v]);
      if (sources) __builtin_prefetch(&pattern_.starts[v]);
    }
  }

  const Pattern& pattern_;
  const TransposedTriangle& transposed_;
  bool upper_;
  bool is_whole_;
  std::span<const Vertex> order_;
  const Vertex* place_;
  Array<Vertex> rows_;
  Array<Vertex> ranks_;  ///< of those, in the caller's column or in its row
};

}  // namespace yoke::sparse
