#pragma once

// The test of a whole matrix's symmetry, on the host and in kernels.

#include <cmath>

#include "sparse/numeric/matrix_rows.hpp"

namespace yoke::sparse {

/// Whether two entries are equal up to rounding, with `epsilon` that of their own type. One that
/// was summed with cancellation has errors on the scale of the entries on the diagonal in its row
/// and its column: `diagonal_scale()` is their geometric mean.
template <class Wide, class Scale>
YOKE_HOST_DEVICE bool are_mirror_images(Wide a, Wide b, double epsilon, Scale diagonal_scale) {
  const double gap = scalar::abs(a - b);
  return gap <= 8 * epsilon * scalar::abs(a) || gap <= 8 * epsilon * diagonal_scale();
}

/// Compares each column with the row of the same number, entry by entry. That proves the symmetry
/// of a matrix with sorted columns and a symmetric pattern, in one pass. Any other may fail.
template <class S>
struct Mirroring {
  MatrixRows<S> matrix;
  bool conjugates;
  double epsilon;

  /// For every `step`th entry from `first` on.
  [[nodiscard]] YOKE_HOST_DEVICE bool holds_in(std::int32_t line, int first = 0,
                                               int step = 1) const {
    const Index start = matrix.starts[line];
    const Index count = matrix.starts[line + 1] - start;
    if (count != matrix.row_starts[line + 1] - matrix.row_starts[line]) return false;
    for (Index k = first; k < count; k += step) {
      const RowEntry mirror = matrix.row_entries[matrix.row_starts[line] + k];
      if (mirror.col != matrix.indices[start + k]) return false;
      if (mirror.col > line) continue;
      const scalar::Wide<S> own{matrix.values[start + k]};
      const scalar::Wide<S> other{
          scalar::conj_if(conjugates, matrix.values[matrix.starts[mirror.col] + mirror.rank])};
      const auto scale = [&] { return diagonal_root(line) * diagonal_root(mirror.col); };
      if (!are_mirror_images(own, other, epsilon, scale)) return false;
    }
    return true;
  }

  /// By bisection. In a column that is not sorted it may find none, and so be stricter.
  [[nodiscard]] YOKE_HOST_DEVICE double diagonal_root(std::int32_t col) const {
    for (Index begin = matrix.starts[col], end = matrix.starts[col + 1]; begin < end;) {
      const Index middle = (begin + end) / 2;
      if (matrix.indices[middle] == col)
        return std::sqrt(scalar::abs(scalar::Wide<S>{matrix.values[middle]}));
      if (matrix.indices[middle] < col) {
        begin = middle + 1;
      } else {
        end = middle;
      }
    }
    return 0;
  }
};

}  // namespace yoke::sparse
