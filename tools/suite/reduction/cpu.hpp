#pragma once

#include "core/arithmetic.hpp"

namespace yoke::suite::reduction {

/// On the calling thread.
template <class T>
T sum(const T* values, Index count);

}  // namespace yoke::suite::reduction
