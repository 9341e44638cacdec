#pragma once

// Lists the entries that a file only implies. Values keep their type and their bits.

#include "io/contents.hpp"

namespace yoke::io {

/// Turns a dense array into the list of its nonzeros, and leaves any other list alone.
void list_nonzeros(EntryFile& file, const Job& job);

/// The same, and then appends the other triangle of a matrix that declares a symmetry. Throws
/// InputError if its entries contradict that symmetry.
void list_all_entries(EntryFile& file, const Job& job);

}  // namespace yoke::io
