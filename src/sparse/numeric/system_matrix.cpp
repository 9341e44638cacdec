#include "sparse/numeric/system_matrix.hpp"

#include <algorithm>
#include <atomic>

#include "sparse/numeric/sweeps.hpp"

namespace yoke::sparse {

Vertex first_complex_diagonal(const Pattern& pattern, const Complex* values, int threads) {
  const auto has_real_diagonal = [&](Vertex col) {
    const Vertex* const rows = pattern.indices.data();
    const Vertex* const begin = rows + pattern.starts[col];
    const Vertex* const end = rows + pattern.starts[col + 1];
    // In a sorted triangle the diagonal entry is at one end of the column.
    const Vertex* const found =
        begin < end && end[-1] == col ? end - 1 : std::find(begin, end, col);
    return found == end ||
           is_real_diagonal(values[found - rows].real(), values[found - rows].imag());
  };
  std::atomic<bool> all_real = true;
  for_each_index(pattern.cols(), threads, [&](Index col) {
    if (!has_real_diagonal(static_cast<Vertex>(col))) all_real = false;
  });
  if (all_real) return pattern.cols();
  Vertex col = 0;
  while (has_real_diagonal(col)) ++col;
  return col;
}

}  // namespace yoke::sparse
