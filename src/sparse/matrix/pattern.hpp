#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/array.hpp"
#include "yoke/sparse_view.hpp"

namespace yoke {

/// A row, a column, or a vertex of their graph. It has 32 bits, which halves the traffic of every
/// pass over a pattern. Entries are counted in 64.
using Vertex = std::int32_t;

/// Vertex `order[k]` is eliminated kth.
using Permutation = std::vector<Vertex>;

/// Where a matrix has entries, compressed by columns, in the order that the caller lists them.
struct Pattern {
  Vertex rows = 0;
  Array<Index> starts = {0};
  Array<Vertex> indices;

  [[nodiscard]] Vertex cols() const { return static_cast<Vertex>(starts.size() - 1); }
  [[nodiscard]] Index entries() const { return starts.back(); }
};

/// A caller's pattern, without its values. Its lines are the columns.
template <class T>
CompressedPattern pattern_of(const SparseView<T>& a) {
  return {a.cols, a.rows, a.column_starts, a.row_indices, a.memory};
}

/// Calls `visit` with the array as a pointer of its own type.
template <class Visit>
auto with_indices(IndexArray array, Visit visit) {
  return array.is_wide() ? visit(static_cast<const std::int64_t*>(array.data()))
                         : visit(static_cast<const std::int32_t*>(array.data()));
}

/// Throws `InputError` unless the shape is within our limits and the column starts are there.
void check_dimensions(const CompressedPattern& view);

/// The number of entries. Throws `InputError` unless the starts, on the host, begin at 0 and never
/// decrease.
Index count_entries(const CompressedPattern& view, int threads = 1);

/// A copy of a pattern on the host. Throws `InputError`, naming its first fault, if it has one.
Pattern checked_pattern(const CompressedPattern& view, int threads = 1);

/// Whether a view on the host, of the same shape, lists the same entries in the same order.
bool has_pattern(const CompressedPattern& view, const Pattern& pattern, int threads = 1);

/// Throws `InputError` unless `order` lists each of n unknowns once.
Permutation checked_permutation(std::span<const Index> order, Vertex n);

}  // namespace yoke
