#pragma once

#include <cuda_runtime_api.h>

#include "sparse/transpose/gpu/maps.hpp"

namespace yoke::transpose::cuda {

void launch_survey(cudaStream_t stream, const gpu::Survey& survey, int multiprocessors);
void launch_map(cudaStream_t stream, Index count, const gpu::Map& map);

}  // namespace yoke::transpose::cuda
