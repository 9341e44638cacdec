#pragma once

// New matrices from old. Sparse results are packed, sorted and free of duplicates.

#include "sparse/matrix/sparse_matrix.hpp"
#include "sparse/matrix/triplets.hpp"
#include "storage.hpp"

namespace yoke::cholmod {

/// No entries yet, in a matrix of the shape and field of `like`.
template <class Matrix>
Triplets triplets_like(const Matrix& like) {
  return {
      .rows = rows_of(like), .cols = cols_of(like), .is_complex = like.xtype == CHOLMOD_COMPLEX};
}

/// The xtype of `matrix`, or CHOLMOD_PATTERN if `has_values` is false.
Owned<cholmod_sparse> to_sparse(const Call& call, const SparseMatrix& matrix, int stype,
                                bool has_values, size_t nzmax = 0);
Owned<cholmod_sparse> to_sparse(const Call& call, Triplets entries, int stype, bool has_values,
                                size_t nzmax = 0);

Owned<cholmod_sparse> copy(const Call& call, const cholmod_sparse* matrix, int stype, int mode);
Owned<cholmod_sparse> transposed(const Call& call, const cholmod_sparse* matrix, int mode);
Owned<cholmod_sparse> submatrix(const Call& call, const cholmod_sparse* matrix, Indices rset,
                                Index rsize, Indices cset, Index csize, int mode);

Owned<cholmod_sparse> triplet_to_sparse(const Call& call, const cholmod_triplet* matrix,
                                        size_t nzmax);
Owned<cholmod_triplet> sparse_to_triplet(const Call& call, const cholmod_sparse* matrix);
Owned<cholmod_dense> sparse_to_dense(const Call& call, const cholmod_sparse* matrix);
Owned<cholmod_sparse> dense_to_sparse(const Call& call, const cholmod_dense* matrix, int mode);

/// The first `size` items of `set`, each checked to be below `limit`; or, for a size below 0, all
/// indices below `limit`.
std::vector<Index> chosen_indices(Indices set, Index size, Index limit);

}  // namespace yoke::cholmod
