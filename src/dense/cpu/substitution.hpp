#pragma once

#include "core/matrix.hpp"

namespace yoke::lu {

/// It bounds the scratch, which is 186 KiB of the stack.
inline constexpr Index max_rows_to_substitute = 192;

/// B = inverse(L) B on this thread, where L is the unit lower triangle of `t`, and B is stored by
/// rows. This is the solve for the rows of U, which every process row of a grid repeats, and which
/// a BLAS does at a fraction of the rate of its product.
void substitute_forward(ConstMatrix t, Matrix b);

}  // namespace yoke::lu
