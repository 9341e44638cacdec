#pragma once

#include <vector>

#include "sparse/matrix/sparse_matrix.hpp"

namespace yoke {

/// The entries of a matrix in any order, with indices counted from 0.
struct Triplets {
  Index rows = 0;
  Index cols = 0;
  bool is_complex = false;
  std::vector<Index> row_indices;
  std::vector<Index> col_indices;
  std::vector<double> values;  ///< `width()` for each entry

  [[nodiscard]] Index entries() const { return std::ssize(row_indices); }
  [[nodiscard]] Index width() const { return value_width(is_complex); }

  /// Appends an entry. A real matrix takes the real part.
  void add(Index row, Index col, std::complex<double> value) {
    row_indices.push_back(row);
    col_indices.push_back(col);
    values.push_back(value.real());
    if (is_complex) values.push_back(value.imag());
  }
};

/// Compresses by columns. Zeros are kept, and duplicates are summed in the order given, so the
/// result does not depend on `threads`. The indices must be in range.
SparseMatrix compress(Triplets triplets, int threads = 1);

/// The second half of `compress`, for a matrix whose columns may be unsorted and hold duplicates.
void sort_and_sum(SparseMatrix& matrix, int threads = 1);

/// The peak memory of `compress`, including its input.
constexpr double bytes_to_compress(Index cols, double entries, bool is_complex) {
  return real_product(entries, 3 + 2 * value_width(is_complex), 8) + real_product(cols, 8);
}

}  // namespace yoke
