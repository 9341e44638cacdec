#include "suite/sparse_rows.hpp"

#include <fmt/format.h>

#include <bit>

#include "sparse/matrix/triplets.hpp"
#include "yoke/error.hpp"

namespace yoke::suite {

Index SparseRows::lanes_per_row() const {
  const auto wanted = static_cast<std::uint64_t>(ceil_div(entries(), 4 * rows()));
  return std::min<Index>(static_cast<Index>(std::bit_ceil(wanted)), 32);
}

void check_users_matrix(const SparseMatrix& matrix) {
  if (matrix.entries() == 0) throw InputError("the matrix has no entries, so nothing can be timed");
  if (std::max(matrix.rows, matrix.cols) + matrix.entries() > SparseRows::max_items) {
    throw InputError(fmt::format(
        "the matrix is {} x {} with {} entries, which is too many for the suite's 32-bit indices",
        matrix.rows, matrix.cols, matrix.entries()));
  }
}

SparseRows by_rows(const SparseMatrix& matrix, int threads) {
  check_users_matrix(matrix);
  Triplets swapped{.rows = matrix.cols, .cols = matrix.rows};
  for (Index j = 0; j < matrix.cols; ++j) {
    for (Index k = matrix.starts[j]; k < matrix.starts[j + 1]; ++k) {
      swapped.add(j, matrix.indices[k], matrix.value(k));
    }
  }
  const SparseMatrix rows = compress(std::move(swapped), threads);
  return {matrix.cols,
          {rows.starts.begin(), rows.starts.end()},
          {rows.indices.begin(), rows.indices.end()},
          {rows.values.begin(), rows.values.end()}};
}

}  // namespace yoke::suite
