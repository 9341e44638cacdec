#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sparse/matrix/sparse_matrix.hpp"

namespace yoke::transpose {

/// Whether a transposition records where each entry came from.
enum class Sources : std::uint8_t { drop, keep };

/// The pattern of a transpose, compressed by columns.
template <class Int>
struct Transposed {
  std::vector<Int> starts;
  std::vector<Int> indices;
  std::vector<Int> sources;  ///< entry k is the input's entry `sources[k]`; empty unless kept
};

/// Transposes a pattern of `rows` rows that is compressed by columns, by a stable counting sort.
/// The input's columns may be unsorted and hold duplicates; the result's are sorted. `starts` runs
/// from 0 to the size of `indices`, and nothing is checked. `Int` has 32 or 64 bits.
template <class Int>
Transposed<Int> transpose_pattern(Index rows, std::span<const Int> starts,
                                  std::span<const Int> indices, Sources sources = Sources::drop,
                                  int threads = 1);

/// The transpose, without conjugation.
SparseMatrix transposed(const SparseMatrix& matrix, int threads = 1);

/// The most that `transposed` allocates: the result, as much again for scratch if all entries fall
/// into one block, and counters.
inline double bytes_to_transpose(const SparseMatrix& matrix) {
  return real_product(matrix.entries(), 2 + 16 * (1 + matrix.width())) +
         real_product(matrix.rows + 1, 3, 8);
}

}  // namespace yoke::transpose
