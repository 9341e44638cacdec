#pragma once

// What every reader of matrices and tensors takes and gives.

#include <optional>

#include "io/entry_list.hpp"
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

/// A listing keeps each value as it is. The others are for computing, in finite doubles.
enum class Purpose : std::uint8_t { listing, matrix, right_hand_side };

/// The values for a file that has only a pattern.
enum class PatternValues : std::uint8_t { none, ones, laplacian };

/// What a file may leave open, as far as the user has settled it.
struct EntryHints {
  std::vector<Index> bases;             ///< of a .tns, 0 or 1: one for all modes, or one for each
  std::vector<Index> shape;             ///< of a .tns; overrides a header's too
  std::optional<bool> has_size_line;    ///< whether a .tns starts with its shape and its count
  std::optional<bool> fortran_scaling;  ///< whether a Boeing format's decimals and kP apply
  PatternValues pattern = PatternValues::none;
  Purpose purpose = Purpose::listing;
};

/// The formats in which a list of entries can be written.
enum class EntryFormat : std::uint8_t { tns, matrix_market, npz };

/// How a .npz holds its entries.
struct NpzLayout {
  std::string format = "coo";     ///< or "csr" or "csc"
  bool has_wide_indices = false;  ///< 64 bits, even where 32 would do
  bool is_array = false;          ///< SciPy loads it as an array, and not as a matrix

  bool operator==(const NpzLayout&) const = default;
};

/// A matrix or tensor as its file lists it: nothing is sorted or summed, and the declared symmetry
/// is neither checked nor applied. A dense array with a symmetry lists its lower triangle, without
/// the diagonal if it is skew.
struct EntryFile {
  EntryList list;
  EntryFormat format = EntryFormat::tns;  ///< the file's own, or else the nearest
  NpzLayout layout;
  Symmetry symmetry = Symmetry::general;
  bool is_by_rows = false;     ///< in a dense array, the last index varies fastest
  bool is_rewritable = false;  ///< writing the list as `format` gives a file of the same kind
  Index first_index = 1;       ///< how the file numbers its first row

  /// Whether the list of this matrix must be sorted by columns to be written.
  [[nodiscard]] bool is_by_columns() const {
    return format == EntryFormat::npz && layout.format == "csc";
  }
};

/// The entry at (j, i) of a matrix that has `value` at (i, j).
inline std::complex<double> mirrored(std::complex<double> value, Symmetry symmetry) {
  if (symmetry == Symmetry::skew_symmetric) return -value;
  return symmetry == Symmetry::hermitian ? std::conj(value) : value;
}

/// Throws MemoryError unless a sparse matrix of this size can be built, and transposed.
void require_room_for_sparse(const Job& job, Index rows, Index cols, double entries,
                             bool is_complex);

/// A zero matrix. Throws MemoryError.
DenseMatrix dense_zeros(const Job& job, Index rows, Index cols, bool is_complex);

}  // namespace yoke::io
