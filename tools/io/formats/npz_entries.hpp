#pragma once

#include <string>

#include "io/entry_list.hpp"
#include "io/input.hpp"

namespace yoke::io {

/// How a .npz holds its entries.
struct NpzLayout {
  std::string format = "coo";     ///< or "csr" or "csc"
  bool has_wide_indices = false;  ///< 64 bits, even where 32 would do
  bool is_array = false;          ///< SciPy loads it as an array, and not as a matrix

  bool operator==(const NpzLayout&) const = default;
};

/// What `scipy.sparse.save_npz` writes for csr, csc, or coo of any order. Sets `layout`.
EntryList read_npz_entries(Input& input, NpzLayout& layout, const Job& job);

/// The list must have values, and be sorted by rows for csr and by columns for csc.
std::string write_npz_entries(const EntryList& list, const NpzLayout& layout, const Job& job);

}  // namespace yoke::io
