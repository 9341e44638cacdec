#pragma once

#include <span>
#include <string>

#include "io/entry_list.hpp"

namespace yoke::verify {

/// Why `output` is not `input` with its modes permuted, its complex values conjugated if asked, and
/// its entries sorted stably; empty if it is. This sorts nothing: it compares neighbours, and
/// 64-bit hashes. Throws MemoryError and Cancelled.
std::string transposition_fault(const io::EntryList& input, std::span<const int> modes,
                                bool conjugate, const io::EntryList& output, const io::Job& job);

}  // namespace yoke::verify
