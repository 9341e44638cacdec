#pragma once

// Reading matrices; docs/formats.md describes the formats. `name` is a file, a pipe or
// "gallery:...", and a file's format is detected from its content.
//
// All these functions throw InputError, which names the file and, in a text, the line; MemoryError,
// before the memory is taken; and Cancelled. Every value of a matrix is finite.

#include <string>

#include "io/entry_file.hpp"
#include "io/formats/number_table.hpp"
#include "io/matrix_input.hpp"
#include "io/options.hpp"

namespace yoke::io {

/// The matrix with the symmetry that its file declares: all of it if that is general, and otherwise
/// its lower triangle, whichever triangles the file lists. A pattern's values are 1.
SparseInput read_sparse(const std::string& name, const ReadOptions& options = {},
                        const EntryHints& hints = {});

/// The lower triangle of a real symmetric or complex Hermitian matrix, whatever its file declares.
/// Its diagonal is real. Entries (i, j) and (j, i) that differ by rounding are averaged, with a
/// warning; any other matrix is refused, with a pair of entries that differ.
/// A pattern is refused unless the hints give it values, here and below.
SparseInput read_hermitian(const std::string& name, const ReadOptions& options = {},
                           const EntryHints& hints = {});

/// A square matrix in the form that a solver takes: its lower triangle if its file declares it
/// symmetric or Hermitian, and otherwise all of it. A triangular one is refused, since it may be
/// half of a symmetric one. With `needs_symmetry` a real matrix is read as by `read_hermitian`.
SparseInput read_square(const std::string& name, const ReadOptions& options,
                        const EntryHints& hints, bool needs_symmetry);

/// The whole matrix, with both triangles if its file holds one.
SparseInput read_general(const std::string& name, const ReadOptions& options = {},
                         const EntryHints& hints = {});

/// A dense matrix or vector, from a table or any format. Entries that a sparse file omits are zero.
/// Of a SuiteSparse Collection archive it reads the right-hand side, NAME_b.
DenseInput read_dense(const std::string& name, const ReadOptions& options = {},
                      const EntryHints& hints = {}, const ColumnOptions& table = {});

/// The input that the job names, with its values as they are and the entries that it only implies.
EntryFile read_all_entries(const ReadOptions& options, const EntryHints& hints, Job& job);

}  // namespace yoke::io
