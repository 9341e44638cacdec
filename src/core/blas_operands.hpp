#pragma once

#include <type_traits>

#include "core/matrix.hpp"
#include "core/scalar.hpp"

namespace yoke {

/// As a parameter it takes any view of Ts, since T is not deduced from it.
template <class T>
using ConstView = MatrixView<std::add_const_t<T>>;

/// The part of a square matrix that a triangular solve reads: L, U, or the transpose of either.
struct TriangularPart {
  constexpr TriangularPart(Triangle triangle)
      : is_lower(triangle == Triangle::unit_lower), has_unit_diagonal(is_lower) {}

  /// Where the same entries are in the matrix's transpose.
  [[nodiscard]] constexpr TriangularPart transposed() const {
    TriangularPart mirrored = *this;
    mirrored.is_lower = !is_lower;
    return mirrored;
  }

  [[nodiscard]] constexpr bool is_unit_lower() const { return is_lower && has_unit_diagonal; }

  bool is_lower;
  bool has_unit_diagonal;
};

}  // namespace yoke
