#pragma once

// Reading matrices; docs/formats.md describes the formats. `name` is a file, a pipe or
// "gallery:...", and a file's format is told from its content.
//
// All these functions throw InputError, which names the file and, in a text, the line; MemoryError,
// before the memory is taken; and Cancelled. Every value that they return is finite.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/sparse.hpp"
#include "io/options.hpp"

namespace yoke::io {

enum class Symmetry : std::uint8_t { general, symmetric, skew_symmetric, hermitian };

/// Matrix Market's word for it.
std::string_view to_string(Symmetry symmetry);

struct SparseInput {
  SparseMatrix matrix;
  Symmetry symmetry = Symmetry::general;  ///< unless general, `matrix` is the lower triangle
  bool is_pattern = false;                ///< the file has no values, so they were made up
  bool is_single_precision = false;       ///< the file holds floats
  Index first_index = 1;  ///< how the file numbers its first row, for messages: 0 in NumPy's
  std::vector<std::string> warnings;
};

struct DenseInput {
  DenseMatrix matrix;
  bool is_vector = false;  ///< the file has one dimension, and `matrix` one column
  std::vector<std::string> warnings;
};

/// The matrix with the symmetry that its file declares: all of it if that is general, and otherwise
/// its lower triangle, whichever triangles the file lists. A pattern's values are 1.
SparseInput read_sparse(const std::string& name, const ReadOptions& options = {});

/// The lower triangle of a real symmetric or complex Hermitian matrix, whatever its file declares.
/// Its diagonal is real. Mirror entries that differ by rounding are averaged, with a warning; any
/// other matrix is refused, with a pair of entries that differ.
///
/// A symmetric pattern gets -1 off the diagonal, and 1 + degree where it lists a diagonal entry.
SparseInput read_hermitian(const std::string& name, const ReadOptions& options = {});

/// The whole matrix, with both triangles if its file holds one. A pattern's values are 1.
SparseInput read_general(const std::string& name, const ReadOptions& options = {});

/// A dense matrix or vector, from any of the formats. Entries that a sparse file omits are zero.
/// Of a SuiteSparse Collection archive it reads the right-hand side, NAME_b.
DenseInput read_dense(const std::string& name, const ReadOptions& options = {});

}  // namespace yoke::io
