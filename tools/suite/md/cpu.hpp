#pragma once

#include <cstdint>

#include "core/arithmetic.hpp"

namespace yoke::suite::md {

template <class T>
struct Arrays {
  Index count;                ///< of atoms: a multiple of 16
  const T* positions;         ///< x, y, z and a spare, atom by atom
  const std::int32_t* lists;  ///< as `Atoms` makes them
  T* forces;                  ///< all the x, then the y, then the z
};

/// On the calling thread. The range's ends are multiples of 16.
template <class T>
void compute_forces(const Arrays<T>& arrays, Range atoms);

}  // namespace yoke::suite::md
