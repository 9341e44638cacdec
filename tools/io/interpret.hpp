#pragma once

// Converts a file's listed entries to the matrix that they represent.

#include "io/contents.hpp"

namespace yoke::io {

// As `read_sparse`, `read_general` and `read_dense` give it. The warnings stay with the job.
SparseInput as_declared(Contents contents, Job& job);
SparseInput as_general(Contents contents, Job& job);
DenseMatrix as_dense(Contents contents, Job& job);

/// CHOLMOD's values for a symmetric pattern: the graph's Laplacian plus the identity, which is
/// positive definite if the whole diagonal is listed.
void fill_laplacian(SparseMatrix& lower, Job& job);

}  // namespace yoke::io
