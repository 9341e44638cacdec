#pragma once

#include "io/job.hpp"
#include "io/matrix_input.hpp"

namespace yoke::io {

/// Reduces a matrix that declares a symmetry to its lower triangle, whether it lists that triangle,
/// the upper one, a mixture, or both. Throws InputError if its entries contradict the symmetry.
void fold_as_declared(SparseInput& input, Job& job);

/// Reduces a matrix that is general, or has been folded, to the lower triangle of a real symmetric
/// or complex Hermitian one. Throws InputError if it is not that.
void fold_as_hermitian(SparseInput& input, Job& job);

/// The full matrix whose lower triangle is given.
SparseMatrix unfold(const SparseMatrix& lower, Symmetry symmetry, const Job& job);

}  // namespace yoke::io
