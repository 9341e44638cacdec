#pragma once

#include "core/blas_operands.hpp"

namespace yoke::blas {

/// B = inverse(T) B on the calling thread, where T is that part of `t`, or its conjugate. The bits
/// of a column do not depend on the others, if there are any.
template <class T>
void solve_triangular(TriangularPart part, ConstView<T> t, MatrixView<T> b,
                      bool conjugates = false);

}  // namespace yoke::blas
