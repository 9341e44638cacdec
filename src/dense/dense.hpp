#pragma once

// The public LU, in terms of the schedule: where the work runs, and how the caller's matrices get
// there and back. The contracts are those of `lu_factor` and `lu_solve`.

#include <span>
#include <vector>

#include "core/arithmetic.hpp"
#include "device/context_state.hpp"
#include "yoke/matrix_view.hpp"

namespace yoke::lu {

std::vector<Index> factor(ContextState& context, MatrixView<double> a);

void solve(ContextState& context, MatrixView<const double> factors, std::span<const Index> pivots,
           MatrixView<double> b);

}  // namespace yoke::lu
