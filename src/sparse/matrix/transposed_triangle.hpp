#pragma once

#include <cstdint>
#include <span>

#include "core/array.hpp"

namespace yoke {

/// The transpose of a strict triangle: the half of a symmetric pattern that its columns lack.
struct TransposedTriangle {
  struct Entry {
    std::int32_t col;
    std::int32_t rank;  ///< among the entries of that column
  };

  Array<Index> starts;
  Array<Entry> entries;

  /// In increasing order of their columns.
  [[nodiscard]] std::span<const Entry> row(Index i) const {
    return {entries.data() + starts[i], entries.data() + starts[i + 1]};
  }
};

constexpr bool is_in_strict_triangle(std::int32_t row, std::int32_t col, bool upper) {
  return upper ? row < col : row > col;
}

/// Ignores the diagonal and the other triangle of a square pattern. It filters those and computes
/// the ranks on the fly, whereas `MatrixTransposer` would have to carry both through memory.
TransposedTriangle transpose_triangle(std::span<const Index> column_starts,
                                      std::span<const std::int32_t> rows, bool upper, int threads);

/// The same lists for all entries of a square pattern.
TransposedTriangle transpose_whole(std::span<const Index> column_starts,
                                   std::span<const std::int32_t> rows, int threads);

}  // namespace yoke
