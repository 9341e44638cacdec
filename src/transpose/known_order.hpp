#pragma once

#include <span>

#include "transpose/arrays.hpp"

namespace yoke::transpose {

/// The output modes that need sorting, given the order that the input has (after Mueller et al.,
/// "Sparse tensor transpositions", 2020). The input is in the order of the modes before these, and
/// a stable sort leaves those after them in order. It takes a byte of scratch for each entry.
Range modes_to_sort(const CoordinatePattern& pattern, std::span<const int> modes, int threads);

}  // namespace yoke::transpose
