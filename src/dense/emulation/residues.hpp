#pragma once

#include <cstdint>

#include "core/arithmetic.hpp"

namespace yoke::lu {

/// A matrix for each modulus, each stored by rows, one after the other.
template <class T>
struct PerModulus {
  T* data;
  Index rows;
  Index cols;

  [[nodiscard]] constexpr Index step() const { return rows * cols; }
  [[nodiscard]] constexpr T* at(int modulus, Index row, Index col) const {
    return data + modulus * step() + row * cols + col;
  }
};

/// A row for each line, centred on zero.
using Residues = PerModulus<std::int8_t>;
using ResidueProducts = PerModulus<std::int32_t>;

// The tensor cores want whole tiles, so zeros pad `Residues` to multiples of these.
inline constexpr Index line_grain = 32;
inline constexpr Index depth_grain = 128;

}  // namespace yoke::lu
