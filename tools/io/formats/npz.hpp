#pragma once

#include <string>

#include "io/contents.hpp"
#include "io/input.hpp"

namespace yoke::io {

/// What `scipy.sparse.save_npz` writes: csr, csc, coo, bsr or dia.
Contents read_npz(Input& input, const Job& job);

/// As csc.
std::string write_npz(const SparseMatrix& matrix, const Job& job);

}  // namespace yoke::io
