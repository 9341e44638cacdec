#pragma once

// What a transposition asks of a caller's arguments. Each function throws `InputError`.

#include <span>

#include "transpose/arrays.hpp"

namespace yoke::transpose {

/// Checks all but the range of the indices, which `MatrixTransposer` learns anyway, and returns the
/// number of entries.
Index check_matrix(const CompressedPattern& pattern, const CompressedOutput& output, int threads);

/// Names the first entry whose index is out of range, if there is one.
void check_indices(const CompressedPattern& pattern);

void check_tensor(const CoordinatePattern& pattern, std::span<const int> modes,
                  std::span<const IndexOutput> output, int threads);

/// Returns the number of entries.
Index check_fibers(const FiberPattern& pattern, std::span<const int> modes,
                   const FiberOutput& output, int threads);

void check_values(const MovedValues& values, Index entries);

}  // namespace yoke::transpose
