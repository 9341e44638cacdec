#pragma once

// Matrix Market files. Both functions return a CHOLMOD_MM_ code.

#include "call.hpp"

namespace yoke::cholmod {

int write_sparse(const Call& call, FILE* file, const cholmod_sparse* matrix,
                 const cholmod_sparse* explicit_zeros, const char* comments_file);
int write_dense(const Call& call, FILE* file, const cholmod_dense* matrix,
                const char* comments_file);

}  // namespace yoke::cholmod
