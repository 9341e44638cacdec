#pragma once

#include <cstdint>
#include <span>

#include "core/array.hpp"
#include "sparse/matrix/row_entry.hpp"

namespace yoke {

/// The transpose of a strict triangle: the half of a symmetric pattern that its columns lack.
struct TransposedTriangle {
  Array<Index> starts;
  Array<RowEntry> entries;

  /// In increasing order of their columns.
  [[nodiscard]] std::span<const RowEntry> row(Index i) const {
    return {entries.data() + starts[i], entries.data() + starts[i + 1]};
  }
};

/// Ignores the diagonal and the other triangle of a square pattern. It filters those and computes
/// the ranks on the fly, whereas `MatrixTransposer` would have to carry both through memory.
TransposedTriangle transpose_triangle(std::span<const Index> column_starts,
                                      std::span<const std::int32_t> rows, bool upper, int threads);

/// The same lists for all entries of a square pattern.
TransposedTriangle transpose_whole(std::span<const Index> column_starts,
                                   std::span<const std::int32_t> rows, int threads);

}  // namespace yoke
