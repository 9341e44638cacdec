#pragma once

#include <string>

#include "io/entry_list.hpp"
#include "io/input.hpp"

namespace yoke::io {

/// The entries of a coordinate file. If it declares a symmetry, the transposed off-diagonal entries
/// follow them.
EntryList read_matrix_market_entries(Input& input, const Job& job);

/// As a general matrix. The list must have order 2.
std::string write_matrix_market_entries(const EntryList& list, const Job& job);

}  // namespace yoke::io
