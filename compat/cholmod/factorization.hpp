#pragma once

// The functions that compute or modify a factor's values.

#include "factor.hpp"
#include "operand.hpp"

namespace yoke::cholmod {

Owned<cholmod_factor> allocate_factor(const Call& call, size_t n);
Owned<cholmod_factor> copy_factor(const Call& call, cholmod_factor* factor);

/// `shift` may be null.
void factorize(const Call& call, const cholmod_sparse* matrix, const double* shift,
               ColumnSet columns, cholmod_factor* factor);
void updown(const Call& call, bool update, const cholmod_sparse* matrix, cholmod_factor* factor);

void change_factor(const Call& call, int to_xtype, bool to_ll, bool to_super,
                   cholmod_factor* factor);
Owned<cholmod_sparse> factor_to_sparse(const Call& call, cholmod_factor* factor);

double rcond(const Call& call, cholmod_factor* factor);

}  // namespace yoke::cholmod
