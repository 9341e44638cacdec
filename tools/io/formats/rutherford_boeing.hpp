#pragma once

#include <string>
#include <string_view>

#include "io/contents.hpp"
#include "io/input.hpp"

namespace yoke::io {

/// Whether a file that starts with `text` has a Harwell-Boeing or Rutherford-Boeing header.
bool is_rutherford_boeing(std::string_view text);

/// Reads either format. Elements give an entry for each of their values, so those that overlap
/// give duplicates. Right-hand sides are skipped.
EntryFile read_rutherford_boeing(Input& text, const EntryHints& hints, const Job& job);

std::string write_rutherford_boeing(const SparseMatrix& matrix, Symmetry symmetry,
                                    std::string_view title, const Job& job);

}  // namespace yoke::io
