#pragma once

#include <span>
#include <vector>

#include "transpose/arrays.hpp"

namespace yoke::transpose {

/// The runs of output modes that need sorting, given the order that the input has (after Mueller et
/// al., "Sparse tensor transpositions", 2020). Sorted stably by one run after another, within the
/// ties of all earlier modes, the entries are in order in the modes between and after the runs too.
/// It takes a byte of scratch for each entry.
std::vector<Range> runs_to_sort(const CoordinatePattern& pattern, std::span<const int> modes,
                                int threads);

/// From the first of those modes to the last, for a single sort.
Range modes_to_sort(const CoordinatePattern& pattern, std::span<const int> modes, int threads);

}  // namespace yoke::transpose
