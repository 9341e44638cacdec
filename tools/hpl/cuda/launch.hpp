#pragma once

// The launches of Linpack's own kernels. No matrix is empty.

#include <cuda_fp16.h>
#include <cuda_runtime_api.h>

#include "dense/strip.hpp"
#include "hpl/origin.hpp"

namespace yoke::hpl::cuda {

/// `block` is stored by rows.
template <class T>
void launch_generate(cudaStream_t stream, Origin origin, MatrixView<T> block);

/// y = A x, for the `rows` rows of A from the origin's on.
void launch_multiply_generated(cudaStream_t stream, Origin origin, Index rows, const double* x,
                               double* y);

/// Both are stored in the same order, and `to` has an even stride.
void launch_round_to_halves(cudaStream_t stream, MatrixView<const float> from,
                            MatrixView<__half> to);

inline constexpr int largest_lower_triangle = 64;

/// B = inverse(T) B, where B is stored by rows.
void launch_solve_lower(cudaStream_t stream, MatrixView<const float> t, bool has_unit_diagonal,
                        MatrixView<float> b);

inline constexpr int unpivoted_strip_width = 32;

void launch_factor_unpivoted_strip(cudaStream_t stream, const lu::BasicStrip<float>& strip);

}  // namespace yoke::hpl::cuda
