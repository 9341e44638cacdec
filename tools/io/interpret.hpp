#pragma once

// Converts a file's listed entries to the matrix that they represent. These functions throw
// InputError unless it has one or two dimensions and finite values. Warnings stay with the job.

#include "io/contents.hpp"

namespace yoke::io {

/// All of the matrix if it is general, and otherwise its lower triangle. A pattern's values are 1.
SparseInput as_declared(EntryFile file, Job& job);

/// Gives a matrix that is a lower triangle its upper one too.
void make_general(SparseInput& input, const Job& job);

/// Entries that a sparse file omits are zero.
DenseMatrix as_dense(EntryFile file, Job& job);

/// CHOLMOD's values for a symmetric pattern: the graph's Laplacian plus the identity, which is
/// positive definite if the whole diagonal is listed.
void fill_laplacian(SparseMatrix& lower, Job& job);

}  // namespace yoke::io
