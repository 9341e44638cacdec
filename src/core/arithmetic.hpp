#pragma once

#include <cstdint>

#include "yoke/matrix_view.hpp"

namespace yoke {

/// Sizes and positions. 64 bits, since the square of 46,341 does not fit in 32.
using Index = std::int64_t;

constexpr Index ceil_div(Index value, Index divisor) {
  return (value + divisor - 1) / divisor;
}

constexpr Index round_up(Index value, Index multiple) {
  return ceil_div(value, multiple) * multiple;
}

constexpr Index round_down(Index value, Index multiple) {
  return value / multiple * multiple;
}

/// The product as a double, for counts of flops and bytes that may pass 2^63.
template <class... Factors>
constexpr double real_product(Factors... factors) {
  return (static_cast<double>(factors) * ...);
}

using Range = IndexRange;

/// Part `part` of [0, count) cut into `parts` even pieces, at multiples of `grain`.
constexpr Range even_part(Index count, Index parts, Index part, Index grain = 1) {
  const auto cut = [=](Index k) {
    const Index at = ceil_div(count, grain) * k / parts * grain;
    return at < count ? at : count;
  };
  return {cut(part), cut(part + 1)};
}

/// The first k below `count` that is not `is_before(k)`, or else `count`.
template <class IsBefore>
constexpr Index first_not(Index count, IsBefore is_before) {
  Index low = 0;
  while (count > 0) {
    const Index half = count / 2;
    const bool is_later = is_before(low + half);
    low += is_later ? half + 1 : 0;
    count = is_later ? count - half - 1 : half;
  }
  return low;
}

}  // namespace yoke
