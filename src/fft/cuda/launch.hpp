#pragma once

#include <cuda_runtime_api.h>

#include "fft/gpu/launch.hpp"
#include "fft/gpu/maps.hpp"

namespace yoke::fft::cuda {

void launch_pass(cudaStream_t stream, const gpu::Pass& pass, const gpu::PassData& data);
void launch_map(cudaStream_t stream, Index count, const gpu::Map& map);

}  // namespace yoke::fft::cuda
