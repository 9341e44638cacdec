#pragma once

#include <cuda_runtime_api.h>

#include "core/matrix.hpp"

namespace yoke::hpl::cuda {

/// Fills `block` with the entries of [A | b] of order `n`, from (`row`, `column`) on.
void launch_generate(cudaStream_t stream, Index n, Index row, Index column, Matrix block);

}  // namespace yoke::hpl::cuda
