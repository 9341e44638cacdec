#pragma once

#include <span>
#include <vector>

#include "sparse/transpose/arrays.hpp"

namespace yoke::transpose {

/// The runs of output modes that need sorting, given the order that the input has (after Mueller et
/// al., "Sparse tensor transpositions", 2020). Sorted stably by one run after another, within the
/// ties of all earlier modes, the entries are in order in the modes between and after the runs too.
/// It takes a byte of scratch for each entry.
std::vector<Range> runs_to_sort(const CoordinatePattern& pattern, std::span<const int> modes,
                                int threads);

/// The same, if the input is known to be sorted by the modes `order`, major first.
std::vector<Range> runs_to_sort(std::vector<int> order, std::span<const int> modes);

/// From the first of those modes to the last, for a single sort.
inline Range span_of(const std::vector<Range>& runs) {
  return runs.empty() ? Range{} : Range{runs.front().begin, runs.back().end};
}

}  // namespace yoke::transpose
