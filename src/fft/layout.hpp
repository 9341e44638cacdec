#pragma once

// Arithmetic on the dimensions of a pair of arrays.

#include <algorithm>
#include <utility>

#include "fft/problem.hpp"

namespace yoke::fft {

inline void sort_by_output_stride(Dimensions& dimensions) {
  std::ranges::stable_sort(dimensions, std::greater(), &Dimension::output_stride);
}

/// The same elements in as few dimensions as can be, by falling output stride.
inline Dimensions merged(Dimensions dimensions) {
  sort_by_output_stride(dimensions);
  Dimensions fewer;
  for (const Dimension& next : dimensions) {
    if (next.length == 1) continue;
    if (!fewer.empty() && fewer.back().input_stride == next.length * next.input_stride &&
        fewer.back().output_stride == next.length * next.output_stride) {
      fewer.back() = {fewer.back().length * next.length, next.input_stride, next.output_stride};
    } else {
      fewer.push_back(next);
    }
  }
  return fewer;
}

inline Dimensions joined(Dimensions first, const Dimensions& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// For a step that works in place on the output.
inline Dimensions on_output(Dimensions dimensions) {
  for (Dimension& dimension : dimensions) dimension.input_stride = dimension.output_stride;
  return dimensions;
}

/// For the way back, from the output to the input.
inline Dimensions reversed(Dimensions dimensions) {
  for (Dimension& dimension : dimensions)
    std::swap(dimension.input_stride, dimension.output_stride);
  return dimensions;
}

/// Where element k, counted in row-major order, is in the input and in the output.
inline std::pair<Index, Index> offsets_of(const Dimensions& dimensions, Index k) {
  std::pair<Index, Index> offsets;
  for (auto dimension = dimensions.rbegin(); k > 0; k /= dimension++->length) {
    offsets.first += k % dimension->length * dimension->input_stride;
    offsets.second += k % dimension->length * dimension->output_stride;
  }
  return offsets;
}

/// The bins that a transform of n reals keeps.
constexpr Index half_spectrum(Index n) {
  return n / 2 + 1;
}

/// Whether n has no prime factor above `limit`.
constexpr bool is_smooth(Index n, Index limit) {
  for (Index factor = 2; factor <= limit && n > 1; ++factor) {
    while (n % factor == 0) n /= factor;
  }
  return n == 1;
}

/// The least length from n on that every engine is quick at: a multiple of 16, unless n is small,
/// with no prime factor above 5.
inline Index quick_length(Index n) {
  Index best = 1;
  while (best < n) best *= 2;
  for (Index fives = 16; fives < best; fives *= 5) {
    for (Index threes = fives; threes < best; threes *= 3) {
      Index length = threes;
      while (length < n) length *= 2;
      best = std::min(best, length);
    }
  }
  return best;
}

}  // namespace yoke::fft
