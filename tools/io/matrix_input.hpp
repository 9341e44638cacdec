#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "sparse/matrix/sparse_matrix.hpp"

namespace yoke::io {

enum class Symmetry : std::uint8_t { general, symmetric, skew_symmetric, hermitian };

/// Matrix Market's word for it.
constexpr std::string_view to_string(Symmetry symmetry) {
  constexpr std::array names = {"general", "symmetric", "skew-symmetric", "hermitian"};
  return names[static_cast<int>(symmetry)];
}

struct SparseInput {
  SparseMatrix matrix;
  Symmetry symmetry = Symmetry::general;  ///< unless general, `matrix` is the lower triangle
  bool is_pattern = false;                ///< the file has no values, so they were generated
  bool is_single_precision = false;       ///< the file holds floats
  Index first_index = 1;  ///< how the file numbers its first row, for messages: 0 in NumPy's
  std::vector<std::string> warnings;
};

struct DenseInput {
  DenseMatrix matrix;
  bool is_vector = false;  ///< the file has one dimension, and `matrix` one column
  std::vector<std::string> warnings;
};

}  // namespace yoke::io
