#pragma once

#include <cstdint>

#include "core/arithmetic.hpp"
#include "yoke/matrix_view.hpp"

namespace yoke {

using Matrix = MatrixView<double>;
using ConstMatrix = MatrixView<const double>;

/// The two triangles of a matrix that holds L and U.
enum class Triangle : std::uint8_t { unit_lower, upper };

/// A stride for lines of `length` doubles: a multiple of 128 bytes, so that every line is aligned,
/// and an odd one, so that successive lines do not compete for the same cache sets.
constexpr Index padded_stride(Index length) {
  return (ceil_div(length, 16) | 1) * 16;
}

}  // namespace yoke
