#pragma once

// What `scipy.sparse.save_npz` writes: a zip archive with a .npy for each array of the matrix.

#include <string>
#include <string_view>

#include "io/contents.hpp"
#include "io/unpack.hpp"

namespace yoke::io {

/// Whether SciPy gives one of those arrays this path.
bool is_npz_member(std::string_view path);

/// Reads `first`, which is the current one of the `files`, and the rest of them: csr, csc, bsr,
/// dia, or coo of any order.
EntryFile read_npz(Input& first, Unpacker& files, const Job& job);

/// The list must have values, and be sorted by rows for csr and by columns for csc.
std::string write_npz(const EntryList& list, const NpzLayout& layout, const Job& job);

}  // namespace yoke::io
