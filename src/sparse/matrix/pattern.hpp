#pragma once

#include <span>

#include "ordering/graph.hpp"
#include "yoke/sparse_view.hpp"

namespace yoke::ordering {

/// Where a matrix has entries, compressed by columns, in the order that the caller lists them.
struct Pattern {
  Vertex rows = 0;
  Array<Index> starts = {0};
  Array<Vertex> indices;

  [[nodiscard]] Vertex cols() const { return static_cast<Vertex>(starts.size() - 1); }
  [[nodiscard]] Index entries() const { return starts.back(); }
};

/// A caller's pattern, without the type of its values.
struct PatternView {
  template <class T>
  PatternView(const SparseView<T>& a)
      : rows(a.rows), cols(a.cols), starts(a.column_starts), indices(a.row_indices) {}

  Index rows;
  Index cols;
  IndexArray starts;
  IndexArray indices;
};

/// Calls `visit` with the array as a pointer of its own type.
template <class Visit>
auto with_indices(IndexArray array, Visit visit) {
  return array.is_wide() ? visit(static_cast<const std::int64_t*>(array.data()))
                         : visit(static_cast<const std::int32_t*>(array.data()));
}

/// Throws `InputError` unless the shape is within our limits and the column starts are there.
void check_shape(const PatternView& view);

/// The number of entries. Throws `InputError` unless the starts, on the host, rise from 0.
Index count_entries(const PatternView& view, int threads = 1);

/// A copy of a pattern on the host. Throws `InputError`, naming its first fault, if it has one.
Pattern checked_pattern(const PatternView& view, int threads = 1);

/// Whether a view on the host, of the same shape, lists the same entries in the same order.
bool has_pattern(const PatternView& view, const Pattern& pattern, int threads = 1);

/// Throws `InputError` unless `order` lists each of n unknowns once.
Permutation checked_permutation(std::span<const Index> order, Vertex n);

}  // namespace yoke::ordering
