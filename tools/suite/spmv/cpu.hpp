#pragma once

#include <cstdint>

#include "core/arithmetic.hpp"

namespace yoke::suite::spmv {

template <class T>
struct Operands {
  const std::int32_t* bounds;  ///< the rows' starts; for ELLPACK-R, their lengths
  const std::int32_t* columns;
  const T* values;
  const T* x;
  T* y;
};

// Both work on the calling thread.

/// With a vector along each row.
template <class T>
void multiply_rows(const Operands<T>& csr, Range rows);

/// With a vector across rows. The range starts at a multiple of 32.
template <class T>
void multiply_slots(const Operands<T>& ellpack, Range rows, Index pitch);

}  // namespace yoke::suite::spmv
