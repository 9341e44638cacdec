#pragma once

// The public LU, in terms of the schedule: where the work runs, and how the caller's matrices get
// there and back. The contracts are those of `lu_factor` and `lu_solve`.

#include <span>
#include <vector>

#include "core/blas_operands.hpp"
#include "device/context_state.hpp"
#include "yoke/lu_options.hpp"
#include "yoke/solution.hpp"

namespace yoke::lu {

template <class T>
std::vector<Index> factor(ContextState& context, MatrixView<T> a, const LuOptions& options = {});

template <class T>
void solve(ContextState& context, ConstView<T> factors, std::span<const Index> pivots,
           MatrixView<T> b, Operator op = Operator::plain);

}  // namespace yoke::lu
