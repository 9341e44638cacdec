#pragma once

// A CSF tensor is transposed in three steps: its tree is expanded to coordinates, their modes are
// permuted, and the result is compressed. The last level holds coordinates already, so the first
// and the last step deal only with the inner levels. Nothing here checks its arguments.

#include <span>

#include "transpose/arrays.hpp"

namespace yoke::transpose {

/// Writes each entry's coordinate in every mode but the last.
void expand_fibers(const FiberPattern& pattern, std::span<const IndexOutput> inner, int threads);

/// Builds the inner levels of the tree of sorted entries, from their coordinates in every mode but
/// the last, and counts the nodes of all levels.
void compress_fibers(std::span<const IndexArray> inner, Index entries, const FiberOutput& output,
                     int threads);

/// The most that `permute_fibers` allocates.
double bytes_to_permute_fibers(const FiberPattern& pattern, std::span<const int> modes);

/// All three steps. It does not conjugate.
void permute_fibers(const FiberPattern& pattern, std::span<const int> modes,
                    const FiberOutput& output, const MovedValues& values, int threads,
                    const Poll& poll);

}  // namespace yoke::transpose
