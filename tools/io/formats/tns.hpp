#pragma once

// FROSTT's .tns: a line for each entry, with its coordinates and then its value. The headers that
// other programs put before them are in docs/formats.md.

#include <string>

#include "io/contents.hpp"
#include "io/input.hpp"

namespace yoke::io {

/// In a listing, the values are 64-bit integers if all are written as such, and otherwise doubles.
EntryFile read_tns(Input& text, const EntryHints& hints, const Job& job);

/// Counted from 1. A comment gives the shape where the entries alone would not. The values must be
/// real or whole.
std::string write_tns(const EntryList& list, const Job& job);

}  // namespace yoke::io
