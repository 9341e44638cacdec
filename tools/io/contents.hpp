#pragma once

#include <variant>

#include "io/job.hpp"
#include "io/matrix_input.hpp"
#include "sparse/matrix/triplets.hpp"

namespace yoke::io {

/// The most rows, columns or entries that a file may declare. No product with a small factor
/// overflows, and a double holds it exactly.
inline constexpr Index max_count = 1'000'000'000'000'000;

/// A header that declares more than its file can hold is rejected at once with this message, unless
/// the count is small. A small count fails later, at the line where the file ends, which is more
/// informative.
inline constexpr double small_declared_count = 1e6;
inline constexpr std::string_view claim_too_large =
    "more than the rest of the file can hold; the header is wrong, or the file is cut short";

/// The entry at (j, i) of a matrix that has `value` at (i, j).
inline std::complex<double> mirrored(std::complex<double> value, Symmetry symmetry) {
  if (symmetry == Symmetry::skew_symmetric) return -value;
  return symmetry == Symmetry::hermitian ? std::conj(value) : value;
}

/// A matrix as its file lists it: the declared symmetry is neither checked nor applied.
struct Contents {
  std::variant<SparseMatrix, DenseMatrix> matrix;
  Symmetry symmetry = Symmetry::general;
  bool is_pattern = false;
  bool is_single_precision = false;
  bool is_vector = false;
  Index first_index = 1;
};

/// Throws MemoryError unless a sparse matrix of this size can be built, and transposed.
void require_room_for_sparse(const Job& job, Index rows, Index cols, double entries,
                             bool is_complex);

/// Empty triplets with capacity for `entries`. Throws MemoryError.
Triplets reserve_triplets(const Job& job, Index rows, Index cols, double entries, bool is_complex);

/// A zero matrix. Throws MemoryError.
DenseMatrix dense_zeros(const Job& job, Index rows, Index cols, bool is_complex);

}  // namespace yoke::io
