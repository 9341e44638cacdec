#pragma once

// What kernels, which are C++17, need of transposed_triangle.hpp.

#include <cstdint>

namespace yoke {

/// An entry of a matrix that is compressed by columns, as its row lists it.
struct RowEntry {
  std::int32_t col;
  std::int32_t rank;  ///< among the entries of that column
};

constexpr bool is_in_strict_triangle(std::int32_t row, std::int32_t col, bool upper) {
  return upper ? row < col : row > col;
}

}  // namespace yoke
