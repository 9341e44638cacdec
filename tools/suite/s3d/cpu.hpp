#pragma once

#include "core/arithmetic.hpp"
#include "suite/s3d/tables.hpp"

namespace yoke::suite::s3d {

/// The kernel's work for `part` of the points, on the calling thread. Its ends are multiples of 16.
template <class T>
void production_rates(const Tables<T>& tables, const T* states, T* rates, Index points, Range part);

}  // namespace yoke::suite::s3d
