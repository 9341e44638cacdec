#pragma once

// Each function checks its object, and then describes it on stdout. `name` may be null.

#include "call.hpp"

namespace yoke::cholmod {

void print_common(const Call& call, const char* name);
void print_sparse(const Call& call, const cholmod_sparse* matrix, const char* name);
void print_dense(const Call& call, const cholmod_dense* matrix, const char* name);
void print_triplet(const Call& call, const cholmod_triplet* matrix, const char* name);
void print_factor(const Call& call, cholmod_factor* factor, const char* name);

}  // namespace yoke::cholmod
