#pragma once

// The operations that clients use to compute residuals.

#include "arrays.hpp"
#include "call.hpp"

namespace yoke::cholmod {

Index nnz(const Call& call, const cholmod_sparse* matrix);

void sdmult(const Call& call, const cholmod_sparse* matrix, bool transpose, const double* alpha,
            const double* beta, const cholmod_dense* operand, cholmod_dense* result);

double norm_sparse(const Call& call, const cholmod_sparse* matrix, int norm);
double norm_dense(const Call& call, const cholmod_dense* matrix, int norm);

}  // namespace yoke::cholmod
