#pragma once

#include <string>
#include <string_view>

#include "io/contents.hpp"
#include "io/input.hpp"

namespace yoke::io {

/// Whether a file that starts with `text` has a Matrix Market banner.
bool is_matrix_market(std::string_view text);

EntryFile read_matrix_market(Input& text, Purpose purpose, const Job& job);

std::string write_matrix_market(const SparseMatrix& matrix, Symmetry symmetry,
                                std::string_view title, const Job& job);
std::string write_matrix_market(const DenseMatrix& matrix, const Job& job);

/// As a general matrix. The list must have order 2.
std::string write_matrix_market(const EntryList& list, const Job& job);

}  // namespace yoke::io
