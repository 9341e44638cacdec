#pragma once

// Orderings, and the choice of a device.

#include "factor.hpp"
#include "operand.hpp"

namespace yoke::cholmod {

Owned<cholmod_factor> analyze(const Call& call, const cholmod_sparse* matrix, Indices permutation,
                              ColumnSet columns);

/// Gives `l` a solver for `a`, keeping its permutation.
void analyze_again(const Call& call, const Operand& a, cholmod_factor& l);

void amd(const Call& call, const cholmod_sparse* matrix, ColumnSet columns, Indices permutation);

}  // namespace yoke::cholmod
