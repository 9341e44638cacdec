#pragma once

#include <span>
#include <vector>

#include "cli/invocation.hpp"
#include "io/entry_list.hpp"

namespace yoke::cli {

/// The list with its modes permuted, sorted, and with its complex values conjugated if asked.
io::EntryList transposed(Context& context, const io::EntryList& input, std::span<const int> modes,
                         bool conjugate);

/// Distributes the entries, transposes them on all ranks, and gathers the result. Every rank calls
/// this before it has a context. The arguments and the result are rank 0's, and empty elsewhere.
io::EntryList transposed_on_ranks(Invocation& invocation, const io::EntryList& input,
                                  std::vector<int> modes, bool conjugate);

}  // namespace yoke::cli
