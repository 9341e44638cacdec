#pragma once

#include <cstdint>
#include <span>

#include "core/array.hpp"
#include "core/parallel.hpp"
#include "sparse/matrix/sparse_matrix.hpp"

namespace yoke::suite {

/// A matrix or graph compressed by rows, with SHOC's 32-bit indices.
struct SparseRows {
  /// Rows and entries together may not exceed this.
  static constexpr Index max_items = (Index{1} << 31) - (Index{1} << 16);

  Index cols = 0;
  Array<std::int32_t> starts;
  Array<std::int32_t> columns;
  Array<double> values;  ///< of the user's matrix alone, and then their real parts

  [[nodiscard]] Index rows() const { return std::ssize(starts) - 1; }
  [[nodiscard]] Index entries() const { return std::ssize(columns); }
  [[nodiscard]] Range row(Index i) const { return {starts[i], starts[i + 1]}; }

  /// A power of two up to 32: the work-items that share a row, so that each has about four entries.
  [[nodiscard]] Index lanes_per_row() const;
};

/// Throws `InputError` if the matrix has no entries, or too many for 32 bits.
void check_users_matrix(const SparseMatrix& matrix);

SparseRows by_rows(const SparseMatrix& matrix, int threads);

/// A square pattern. `visit(i, add)` calls `add(j)` for each column of row i, the same on every
/// call.
template <class Visit>
SparseRows make_pattern(Index n, int threads, Visit visit) {
  Array<Index> starts(n + 1);
  for_each_index(n, threads, [&](Index i) {
    starts[i] = 0;
    visit(i, [&](Index) { ++starts[i]; });
  });
  sizes_to_starts(starts, threads);
  SparseRows pattern{n, {starts.begin(), starts.end()}, Array<std::int32_t>(starts.back())};
  for_each_index(n, threads, [&](Index i) {
    visit(i, [&](Index j) { pattern.columns[starts[i]++] = static_cast<std::int32_t>(j); });
  });
  return pattern;
}

}  // namespace yoke::suite
