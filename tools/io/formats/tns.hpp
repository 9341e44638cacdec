#pragma once

// FROSTT's .tns: a line for each entry, with its coordinates and then its value. ParTI puts two
// lines in front, the order and the shape; MLIR adds the count of entries to the first.

#include <string>
#include <vector>

#include "io/entry_list.hpp"
#include "io/input.hpp"

namespace yoke::io {

/// What the user knows of a .tns. Whatever is left empty is guessed.
struct TnsHints {
  std::vector<Index> bases;  ///< 0 or 1: one for all modes, or one for each
  std::vector<Index> shape;  ///< overrides a header's too
};

/// The values become 64-bit integers if all are written as such, and otherwise doubles.
EntryList read_tns(Input& input, const TnsHints& hints, Job& job);

/// Counted from 1, with no header. Warns if that loses the shape. The values must be real or whole.
std::string write_tns(const EntryList& list, Job& job);

}  // namespace yoke::io
