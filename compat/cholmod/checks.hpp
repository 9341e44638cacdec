#pragma once

// Whether a client's objects are well formed. Each function throws `InputError`, with the cause.

#include "arrays.hpp"
#include "call.hpp"

namespace yoke::cholmod {

void check_types(int xtype, int dtype);

/// Checks only its fields, not its arrays' contents.
const cholmod_sparse& described(const Call& call, const cholmod_sparse* matrix);

// Checks what is needed to read the object safely. nzmax is not checked for sparse and dense
// matrices, since clients that wrap their own arrays often set it wrongly.
const cholmod_sparse& checked(const Call& call, const cholmod_sparse* matrix);
const cholmod_dense& checked(const Call& call, const cholmod_dense* matrix);
const cholmod_triplet& checked(const Call& call, const cholmod_triplet* matrix);
cholmod_factor& checked(const Call& call, cholmod_factor* factor);

// Full consistency checks.
void check_common(const Call& call, int status);
void check_sparse(const Call& call, const cholmod_sparse* matrix);
void check_dense(const Call& call, const cholmod_dense* matrix);
void check_triplet(const Call& call, const cholmod_triplet* matrix);
void check_factor(const Call& call, cholmod_factor* factor);

/// `length` different indices below `n`. A null list stands for the identity.
void check_perm(const Call& call, Indices permutation, size_t length, size_t n);

}  // namespace yoke::cholmod
