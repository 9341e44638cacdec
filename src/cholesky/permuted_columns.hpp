#pragma once

#include <span>

#include "cholesky/symbolic.hpp"

namespace yoke::cholesky {

/// One thread's view of the lower triangle of P M P'. It is quickest when it is asked for one
/// column after another.
class PermutedColumns {
 public:
  PermutedColumns(const Triangle& matrix, const Permutation& order, const Array<Vertex>& place)
      : pattern_(matrix.pattern),
        mirror_(matrix.mirror),
        upper_(matrix.upper),
        order_(order),
        place_(place.data()) {}

  /// Calls `visit(i, source)` for each entry of column j, with `source` as in a `Placement`, and
  /// returns their number.
  template <class Visit>
  Index for_each_in(Vertex j, Visit visit) {
    prefetch_after(j);
    const Vertex v = order_[j];
    const Index start = pattern_.starts[v];
    const Vertex* const rows = pattern_.indices.data() + start;
    const auto length = static_cast<Vertex>(pattern_.starts[v + 1] - start);
    const std::span<const ordering::Mirror::Entry> mirrored = mirror_.row(v);
    if (length + mirrored.size() > kept_.size()) kept_.resize(length + mirrored.size() + 64);

    // They are picked without a branch, which would be mispredicted half of the time.
    Kept* end = kept_.data();
    for (Vertex k = 0; k < length; ++k) {
      const bool is_read = upper_ ? rows[k] <= v : rows[k] >= v;
      const Vertex i = place_[rows[k]];
      *end = {i, k};
      end += is_read & (i >= j);
    }
    Kept* const middle = end;
    for (Vertex k = 0; k < std::ssize(mirrored); ++k) {
      const Vertex i = place_[mirrored[k].col];
      *end = {i, k};
      end += i > j;
    }
    for (const auto [i, k] : std::span(kept_.data(), middle)) visit(i, start + k);
    for (const auto [i, k] : std::span(middle, end)) {
      visit(i, ~(pattern_.starts[mirrored[k].col] + mirrored[k].rank));
    }
    return end - kept_.data();
  }

 private:
  struct Kept {
    Vertex row;
    Vertex index;
  };

  /// Inlined by force, or GCC finds that it has no effect and drops the call.
  [[gnu::always_inline]] void prefetch_after(Vertex j) const {
    if (j + 16 >= std::ssize(order_)) return;
    __builtin_prefetch(&pattern_.starts[order_[j + 16]]);
    __builtin_prefetch(&mirror_.starts[order_[j + 16]]);
    __builtin_prefetch(pattern_.indices.data() + pattern_.starts[order_[j + 8]]);
    __builtin_prefetch(mirror_.row(order_[j + 8]).data());
  }

  const Pattern& pattern_;
  const ordering::Mirror& mirror_;
  bool upper_;
  std::span<const Vertex> order_;
  const Vertex* place_;
  Array<Kept> kept_;
};

}  // namespace yoke::cholesky
