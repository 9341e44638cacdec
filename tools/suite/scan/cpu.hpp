#pragma once

#include "core/arithmetic.hpp"

namespace yoke::suite::scan {

/// The arrays are aligned to 64 bytes.
template <class T>
struct Piece {
  const T* values;
  T* sums;
  Index count;
  T before;       ///< the sum of all earlier values
  const T* next;  ///< null, or as many more values; the count is then a multiple of 16
  bool bypasses_cache;
};

/// Writes the piece's running sums, and returns the sum of `next`. So one piece is read from memory
/// while another is written to it.
template <class T>
T scan_and_sum(const Piece<T>& piece);

}  // namespace yoke::suite::scan
