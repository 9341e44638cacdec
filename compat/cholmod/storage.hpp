#pragma once

// Making, copying and freeing matrices. Clients may adopt or replace their arrays, so all come from
// `malloc`. New arrays are zero.

#include <memory>

#include "arrays.hpp"
#include "call.hpp"

namespace yoke::cholmod {

struct Free {
  void operator()(cholmod_sparse* a) const;
  void operator()(cholmod_dense* x) const;
  void operator()(cholmod_triplet* t) const;
  void operator()(cholmod_factor* l) const;
};

template <class Object>
using Owned = std::unique_ptr<Object, Free>;

/// Null for items of no size. Throws CHOLMOD_TOO_LARGE, and `MemoryError`.
void* allocate_array(std::size_t count, std::size_t item_bytes);

/// Throws CHOLMOD_TOO_LARGE unless the call's indices can represent `count`.
void require_countable(const Call& call, std::size_t count);

Owned<cholmod_sparse> allocate_sparse(const Call& call, size_t nrow, size_t ncol, size_t nzmax,
                                      bool sorted, bool packed, int stype, int xtype);
Owned<cholmod_dense> allocate_dense(const Call& call, size_t nrow, size_t ncol, size_t d,
                                    int xtype);
Owned<cholmod_triplet> allocate_triplet(const Call& call, size_t nrow, size_t ncol, size_t nzmax,
                                        int stype, int xtype);

void reallocate_sparse(const Call& call, size_t nzmax, cholmod_sparse* matrix);
void reallocate_triplet(const Call& call, size_t nzmax, cholmod_triplet* matrix);

Owned<cholmod_sparse> spzeros(const Call& call, size_t nrow, size_t ncol, size_t nzmax, int xtype);
Owned<cholmod_sparse> speye(const Call& call, size_t nrow, size_t ncol, int xtype);
Owned<cholmod_dense> zeros(const Call& call, size_t nrow, size_t ncol, int xtype);
Owned<cholmod_dense> ones(const Call& call, size_t nrow, size_t ncol, int xtype);
Owned<cholmod_dense> eye(const Call& call, size_t nrow, size_t ncol, int xtype);

Owned<cholmod_sparse> copy_sparse(const Call& call, const cholmod_sparse* matrix);
Owned<cholmod_dense> copy_dense(const Call& call, const cholmod_dense* matrix);
void copy_dense2(const Call& call, const cholmod_dense* source, cholmod_dense* target);
Owned<cholmod_triplet> copy_triplet(const Call& call, const cholmod_triplet* matrix);

/// Between matrices of one shape, and of any xtypes.
void copy_values(const cholmod_dense& from, const cholmod_dense& to);

}  // namespace yoke::cholmod
