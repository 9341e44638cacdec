#pragma once

#include <string>
#include <string_view>

#include "io/contents.hpp"
#include "io/input.hpp"

namespace yoke::io {

/// Whether a file that starts with `text` has a Matrix Market banner.
bool is_matrix_market(std::string_view text);

/// Reads a coordinate file as a sparse matrix, and an array as a dense one. An array that holds one
/// triangle gets zeros in the other.
Contents read_matrix_market(Input& input, const Job& job);

std::string write_matrix_market(const SparseMatrix& matrix, Symmetry symmetry,
                                std::string_view title, const Job& job);
std::string write_matrix_market(const DenseMatrix& matrix, const Job& job);

}  // namespace yoke::io
